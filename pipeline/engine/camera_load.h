#pragma once

#include <string>

#include "pipeline/resources/cost_model.h"
#include "vision/time.h"

namespace ocelli {

// A camera that is being decoded for more of the time than this waits for nobody: it is too heavy itself.
inline constexpr double own_limit_share = 0.75;

// One camera's frames at decoding or at analysis, over an interval. Shed frames never get there.
struct StageLoad {
  int offered = 0;
  int served = 0;
  int prompt = 0;   // of those served, the ones that did not wait long
  int dropped = 0;  // for want of room
};

// What a streaming camera asks for, and how it fared over an interval.
struct CameraLoad {
  std::string id;
  int priority = 0;
  DecodeRoute route = DecodeRoute::none;
  double fps = 0;
  double wanted_fps = 0;  // by its settings; 0 wants every frame
  double disposable_share = 0;
  bool gradual = false;  // its keyframes refresh the picture over many frames
  FrameCost cost;
  bool opening = false;  // its decoder is being opened, or is catching up after that
  int received = 0;
  Seconds stream_time{};  // that those span, by their timestamps
  StageLoad decode;
  StageLoad analysis;
  Seconds decoding{};  // in software on a core, in hardware inside its decoder
};

// Shares of an interval.
struct DeviceLoad {
  Seconds interval{};
  double occupied = 0;  // the scheduler had work
  double busy = 0;      // the device analysed
  double uploading = 0;
  bool opening = false;         // at its end, decoders were being opened or closed
  bool rush = false;            // as OpeningRush::disturbs()
  double looking = 0;           // the detector was busy; on the CPU, in cores
  double process_cores = 0;     // that all the process's threads took
  bool looks_give_way = false;  // as LookAllowance::giving_way()
};

}  // namespace ocelli

#pragma once

#include <functional>
#include <string>

#include "pipeline/capture/clip_reader.h"
#include "pipeline/scene/event.h"
#include "pipeline/scene/frame_report.h"
#include "vision/device.h"

namespace ocelli {

struct ClipAnalysis {
  std::string camera;  // named in events
  UtcTime start;       // events are dated this plus their offset
  AnalysisSettings settings;
  DecoderChoice decoder = DecoderChoice::automatic;
  PictureRequest pictures;  // of every frame
  // Called in order, on another thread. What they throw ends the analysis.
  std::function<void(const FrameReport&)> on_frame;
  std::function<void(const Event&)> on_event;
};

struct ClipSummary {
  std::int64_t decoded = 0;
  std::int64_t analysed = 0;
  std::int64_t damaged = 0;  // access units that could not be decoded
  DecodeRoute route = DecodeRoute::none;
};

// Analyses a clip as a camera whose source waits, dropping nothing, with the same results every time. An open
// event ends with the clip, also when the clip turns out to be cut short and this throws.
ClipSummary analyze_clip(Device& device, ClipReader& clip, const ClipAnalysis& analysis);

}  // namespace ocelli

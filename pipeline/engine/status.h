#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "pipeline/capture/camera_state.h"
#include "pipeline/resources/resource.h"
#include "pipeline/scene/findings.h"
#include "vision/decoder.h"
#include "vision/decoder_caps.h"
#include "vision/device.h"
#include "vision/stream_info.h"

namespace ocelli {

// Why a frame that the settings asked for was not analysed.
enum class DropReason { damaged, decode_queue, frame_ring, analysis_queue, device_memory };
inline constexpr std::array<std::string_view, 5> drop_reason_names = {"damaged", "decode_queue", "frame_ring",
                                                                      "analysis_queue", "device_memory"};

// Since the camera was added.
struct FrameCounters {
  std::uint64_t received = 0;
  std::uint64_t received_bytes = 0;
  std::uint64_t skipped = 0;  // to keep to `fps`, or until a decoder gave whole pictures
  std::uint64_t analysed = 0;
  std::uint64_t shed = 0;  // asked for by the settings, and given up on purpose in an overload
  std::array<std::uint64_t, drop_reason_names.size()> dropped{};
  std::uint64_t decoded_in_software = 0;  // access units given to such a decoder that was open
  Seconds software_time{};                // on a core for those, with the copy into the ring
};

// A look is one region of one frame.
struct LookCounters {
  std::uint64_t made = 0;
  std::uint64_t missed = 0;  // asked for, and given up for want of time
};

// `unknown` until there is a whole window to judge, and while nothing streams.
enum class Verdict { unknown, real_time, behind };

// Over the latest window.
struct RealTimeStatus {
  Verdict verdict = Verdict::unknown;
  std::string reason;  // unless real time
  double analysed_ratio = 1;
  Seconds latency_p50{};
  Seconds latency_p99{};
  Seconds lag_growth{};  // behind the stream's own timestamps; for a device, its worst camera's
};

// `reduced_rate` still decodes every frame that others refer to. `keyframes_only` saves decoding too.
enum class ShedLevel { none, reduced_rate, keyframes_only };

// What a camera gives up so that an overloaded device keeps up.
struct ShedStatus {
  ShedLevel level = ShedLevel::none;
  double fps = 0;      // at which it is analysed meanwhile; 0 unless shed
  std::string reason;  // names what is short; empty unless shed
};

struct MainStreamStatus {
  bool wanted = false;  // otherwise it is not connected, and the next two mean nothing
  CameraState state = CameraState::connecting;
  std::string reason;
  UtcTime since;
  std::optional<StreamInfo> stream;  // as the analysed one's
  std::uint64_t received_bytes = 0;
  Seconds lag{};  // behind the analysed stream
  std::uint64_t received_frames = 0;
};

struct CameraStatus {
  std::string id;
  CameraState state = CameraState::connecting;
  std::string reason;
  UtcTime since;
  // The latest seen, also while offline. Its frame rate is as declared until the rates have been measured.
  std::optional<StreamInfo> stream;
  Size analysis_size;           // of that stream
  double disposable_share = 0;  // of its latest pictures; these are decoded only if they are analysed
  bool flooding = false;        // it sends far faster than its timestamps say, and is held to keyframes
  DecodeRoute route = DecodeRoute::none;
  std::string route_reason;        // why software, where hardware was wanted
  bool route_provisional = false;  // the reason was a damaged keyframe, and hardware will be tried again
  bool motion = false;
  FrameCounters frames;
  RealTimeStatus real_time;
  ShedStatus shed;
  SceneStatus scene;
  std::optional<LookCounters> looks;     // on a device with a detector
  std::optional<MainStreamStatus> main;  // of a camera that has one
};

// Totals since the engine started, and the state of its cameras now.
struct EngineStatus {
  int cameras = 0;
  int streaming = 0;
  int real_time_cameras = 0;
  int parked = 0;
  int shed_cameras = 0;
  std::optional<Resource> exhausted;  // for want of which cameras are shed; the worst, if there are several
  RealTimeStatus real_time;
  std::uint64_t batches = 0;
  std::uint64_t frames = 0;
  BatchTimings timings;
  LookCounters looks;
  Seconds look_time{};  // the detector's busy time
  TrackCounts tracks;
  bool rush = false;  // many decoders are being opened, or just were
};

}  // namespace ocelli

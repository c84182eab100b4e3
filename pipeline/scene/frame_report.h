#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "pipeline/scene/findings.h"
#include "pipeline/scene/look_request.h"
#include "vision/colorimetry.h"
#include "vision/model.h"
#include "vision/result.h"
#include "vision/time.h"

namespace ocelli {

// One analysed frame.
struct FrameReport {
  std::int64_t frame = 0;  // counted from 1 among the camera's decoded pictures, skipped ones included
  MediaTime offset{};      // from the first picture, repaired where the stream's time jumps
  UtcTime time;            // when it arrived
  Seconds latency{};       // from then to its result
  ModelShape shape;        // to_source() turns a blob's box into source pixels
  FrameResult result;
  bool motion = false;  // a motion event is open
  bool blind = false;   // the view is covered, frozen or being panned, so what happens goes unseen
  std::vector<Track> tracks;
  std::vector<Counted> tallies;                      // since the frame before
  std::vector<Occupants> occupants;                  // of each zone of `settings`
  LookRequest looks;                                 // that the scene wants at this frame
  std::shared_ptr<const AnalysisSettings> settings;  // that it was analysed under
  // These two tell its access unit from the others in the stream's history.
  Instant arrival;
  MediaTime stream_time{};
  Colorimetry colorimetry;  // of its pictures
};

}  // namespace ocelli

#pragma once

#include <cstdint>
#include <memory>

#include "pipeline/scene/view/block_stats_clock.h"
#include "vision/colorimetry.h"
#include "vision/frame_ring.h"
#include "vision/model.h"
#include "vision/result.h"
#include "vision/settings.h"

namespace ocelli {

// What travels with a picture from its decoder to its report. Since it carries its own settings, a change of
// settings takes effect between two frames, in order.
struct FrameInfo {
  std::int64_t number = 0;
  MediaTime offset{};
  MediaTime stream_time{};
  Colorimetry colorimetry;
  Instant arrival;   // of its own access unit
  Instant released;  // of the one that brought it out of the decoder, which is a later one if that reorders
  Instant decoded;
  std::uint64_t connection = 0;  // a new connection starts a new background
  int background = 0;            // and so does another number here
  bool after_shed = false;       // frames were shed since the one before
  SampleKind block_stats = SampleKind::none;
  std::shared_ptr<const AnalysisSettings> settings;
  PictureRequest pictures;
  bool keep_pixels = false;  // otherwise its slot of the ring is free as soon as its batch is over
};

struct DecodedFrame {
  FrameInfo info;
  FrameSlot pixels;
};

struct AnalysedFrame {
  FrameInfo info;
  ModelShape shape;
  bool first_of_model = false;
  FrameResult result;
  FrameSlot pixels;  // if they were to be kept. Whoever moves them out may hold them past the report
};

}  // namespace ocelli

#pragma once

#include <optional>

#include "pipeline/capture/connection.h"

namespace ocelli {

// What one look at a camera found. A stream that broke off has both a failure and figures.
struct Probe {
  std::optional<Failure> failure;
  std::optional<StreamFormat> format;
  Seconds first_keyframe{};  // from the start
  Seconds watched{};         // from then on
  // By the clock, not by what the stream says. 0 if too little arrived.
  double fps = 0;
  double bits_per_second = 0;
  std::optional<Seconds> keyframe_interval;  // empty unless there were two
  bool b_frames = false;
  int damaged_units = 0;
  std::optional<Image> picture;
};

// Connects once, so it costs at most one failed login. It watches for a few seconds and on to a second
// keyframe, but no longer than `longest`. Throws only what source_kind() does.
Probe probe_camera(const Source& source, Seconds longest, const CaptureOptions& options = {});

}  // namespace ocelli

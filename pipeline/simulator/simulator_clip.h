#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <vector>

#include "pipeline/media/profile.h"
#include "vision/decoder.h"

namespace ocelli {

// How a simulated camera encodes, beyond what its profile says.
struct CameraEncoding {
  Seconds keyframe_interval{2};  // every loop of the clip starts with a keyframe too
  int slices = 1;
  bool bursts = false;        // keyframes take about twice their usual share of the bits
  bool reorder_hint = false;  // as in EncoderOptions
  double noise = 3;           // the sensor's standard deviation, in gray levels
  Seconds length{};           // the most that is kept; 0 keeps all
  bool still = false;         // every picture is still_scene(), so that only the noise changes
  Seconds idle{};             // of still_scene() before the clip, beside its `length`
  Seconds start{};            // the loop begins so far in, and ends with what came before
  double speed = 1;           // the least by which the clip is sped up

  bool operator==(const CameraEncoding&) const = default;
};

struct ClipPreparation {
  std::optional<StreamInfo> profile;  // empty keeps the clip's size and rate
  std::filesystem::path cache;        // empty takes $XDG_CACHE_HOME/ocelli/clips, or ~/.cache/ocelli/clips
  // Called only while encoding, with the share done from 0 to 1. What it throws passes through.
  std::function<void(double)> on_progress;
  CameraEncoding encoding;
};

// A clip's access units as they are, all in memory. Throws as prepare_clip() does.
std::vector<AccessUnit> read_clip(const std::filesystem::path& path);

// Writes the clip as a camera would have encoded it, in any container that VideoWriter knows. An encoder that
// misses the bit rate by over 3% starts again with a corrected aim, a few times at most. Of a long idle
// time the file holds only a few seconds, which prepare_clip() repeats.
void encode_clip(const std::filesystem::path& from, const std::filesystem::path& to,
                 const ClipPreparation& preparation);

// A clip's access units, all in memory, fit to be sent as a camera's. An H.264 or H.265 clip is taken as it
// is, unless a profile or an encoding is asked for; anything else is encoded once and then found in the
// cache, by its content and what was asked. Throws what ClipReader does, and resource_exhausted past 2 GiB.
std::vector<AccessUnit> prepare_clip(const std::filesystem::path& path,
                                     const ClipPreparation& preparation = {});

// What the access units are when played in a loop: the rates are measured.
StreamInfo profile_of(const std::vector<AccessUnit>& units);

}  // namespace ocelli

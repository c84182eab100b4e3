#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <vector>

#include "pipeline/media/profile.h"
#include "vision/decoder.h"

namespace ocelli {

struct ClipPreparation {
  std::optional<StreamInfo> profile;  // empty keeps the clip's size and rate
  std::filesystem::path cache;        // empty takes $XDG_CACHE_HOME/ocelli/clips, or ~/.cache/ocelli/clips
  // Called only while encoding, with the share done from 0 to 1. What it throws passes through.
  std::function<void(double)> on_progress;
};

// A clip's access units, all in memory, fit to be sent as a camera's. An H.264 or H.265 clip with no profile
// is taken as it is; anything else is encoded once and then found in the cache, by its content and the
// profile. Throws what ClipReader does, and resource_exhausted past 2 GiB.
std::vector<AccessUnit> prepare_clip(const std::filesystem::path& path,
                                     const ClipPreparation& preparation = {});

// What the access units are when played in a loop: the rates are measured.
StreamInfo profile_of(const std::vector<AccessUnit>& units);

}  // namespace ocelli

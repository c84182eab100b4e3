#pragma once

#include <filesystem>
#include <fstream>
#include <vector>

#include "pipeline/media/mp4_head.h"

namespace ocelli::testing {

// Writes streams of one codec, each from a keyframe on, into one file.
inline void write_mp4(const std::vector<std::vector<AccessUnit>>& streams,
                      const std::filesystem::path& path) {
  Mp4Head head;
  std::string data;
  for (const std::vector<AccessUnit>& units : streams) {
    std::vector<Mp4Head::Sample> samples;
    for (const AccessUnit& unit : units) {
      if (unit.leading && samples.size() == 1) continue;
      const std::size_t before = data.size();
      append_sample(data, unit);
      samples.push_back(
          {static_cast<std::uint32_t>(data.size() - before),
           {unit.time, std::chrono::floor<MediaTime>(unit.arrival.time_since_epoch()), unit.keyframe}});
    }
    head.add(sample_entry(units.at(0)), samples);
  }
  std::ofstream(path, std::ios::binary) << head.bytes() << data;
}

inline void write_mp4(const std::vector<AccessUnit>& units, const std::filesystem::path& path) {
  write_mp4(std::vector<std::vector<AccessUnit>>{units}, path);
}

}  // namespace ocelli::testing

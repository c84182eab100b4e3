#pragma once

#include <cstddef>
#include <filesystem>

namespace ocelli {

// Of the record of where each camera saw something move.
struct SearchOptions {
  bool enabled = true;
  double max_age_days = 30;
  std::size_t quota_bytes = std::size_t{10'240} << 20;
  std::filesystem::path folder;
};

}  // namespace ocelli

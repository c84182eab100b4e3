#pragma once

#include <cstddef>
#include <filesystem>

namespace ocelli {

// Of the record of where each camera saw something move.
struct SearchOptions {
  bool enabled = true;
  double max_age_days = 30;
  std::size_t quota_bytes = std::size_t{10'240} << 20;
  // With less than this free on its disk the record stops growing, and with less than a quarter of it nothing
  // is written, so that the database still has room.
  std::size_t reserve_bytes = std::size_t{256} << 20;
  std::filesystem::path folder;
};

}  // namespace ocelli

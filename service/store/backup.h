#pragma once

#include <cstdint>
#include <filesystem>

namespace ocelli {

struct BackupSummary {
  std::int64_t cameras = 0;
  std::int64_t events = 0;
  std::int64_t bytes = 0;
};

// Copies one moment of a state folder's database, also while a service writes to it, into a file that is
// private to this user. The file appears, or replaces an earlier backup, only once it is whole and verified.
// Any other file is refused.
BackupSummary back_up(const std::filesystem::path& state, const std::filesystem::path& file);

}  // namespace ocelli

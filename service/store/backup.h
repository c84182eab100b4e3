#pragma once

#include <cstdint>
#include <filesystem>

namespace ocelli {

struct BackupSummary {
  std::int64_t cameras = 0;
  std::int64_t events = 0;
  std::int64_t files = 0;  // views, evidence and the search record
  std::int64_t bytes = 0;
};

// Copies one moment of a state folder's database, also while a service writes to it, into a file that is
// private to this user. The file appears, or replaces an earlier backup, only once it is whole and verified.
// Any other file is refused, and so is a backup that holds another history than this state folder.
BackupSummary back_up(const std::filesystem::path& state, const std::filesystem::path& file);

// Makes `folder` a state folder with such a copy of the database, and with the views, the evidence and the
// search record. Of an earlier backup it keeps the files that are still current. Any other folder that holds
// something is refused.
BackupSummary back_up_to_folder(const std::filesystem::path& state, const std::filesystem::path& folder);

}  // namespace ocelli

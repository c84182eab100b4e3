#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace ocelli {

struct RestoreSummary {
  std::int64_t cameras = 0;
  std::int64_t events = 0;
  std::int64_t files = 0;           // views, evidence and the search record
  std::filesystem::path set_aside;  // empty if there was no earlier state
  std::vector<std::string> warnings;
};

// Puts a backup, a file or a folder, in the place of a state folder's database, views, evidence and search
// record, and moves those to a new folder inside it. A database alone keeps the views, the record, and the
// evidence of its events. Throws, with nothing changed, if the backup is damaged or does not fit, or if a
// service is using the folder.
RestoreSummary restore(const std::filesystem::path& backup, const std::filesystem::path& state);

}  // namespace ocelli

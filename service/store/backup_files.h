#pragma once

#include <filesystem>
#include <set>

// What making a backup and restoring one agree on.
namespace ocelli {

// It is in a backup's folder for as long as the views and the evidence there may be incomplete.
inline std::filesystem::path interruption_mark(const std::filesystem::path& folder) {
  return folder / "interrupted";
}

// The names in a folder of views or evidence. The service's drafts have no extension.
inline std::set<std::filesystem::path> finished_files(const std::filesystem::path& folder) {
  std::set<std::filesystem::path> names;
  if (!exists(folder)) return names;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    if (entry.is_regular_file() && entry.path().has_extension()) names.insert(entry.path().filename());
  }
  return names;
}

}  // namespace ocelli

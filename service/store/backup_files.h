#pragma once

#include <filesystem>
#include <set>

#include "service/store/draft_file.h"

// What making a backup and restoring one agree on.
namespace ocelli {

// It is in a backup's folder for as long as the files beside its database may be incomplete.
inline std::filesystem::path interruption_mark(const std::filesystem::path& folder) {
  return folder / "interrupted";
}

// The names in a folder of views, evidence or the search record, without the service's drafts, some of which
// have no extension.
inline std::set<std::filesystem::path> finished_files(const std::filesystem::path& folder) {
  std::set<std::filesystem::path> names;
  if (!exists(folder)) return names;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    const std::filesystem::path& path = entry.path();
    if (entry.is_regular_file() && path.has_extension() && !DraftFile::is_draft(path, path.stem()))
      names.insert(path.filename());
  }
  return names;
}

}  // namespace ocelli

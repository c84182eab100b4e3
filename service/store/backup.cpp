#include "service/store/backup.h"

#include <fmt/core.h>

#include <set>

#include "service/store/database.h"
#include "service/store/draft_file.h"
#include "service/store/state_folder.h"
#include "vision/error.h"

namespace ocelli {
namespace {

namespace fs = std::filesystem;

// A database that a service has used has a write-ahead log beside it, and a backup has none.
bool is_backup(const fs::path& file) {
  if (!is_regular_file(file) || fs::exists(canonical(file).string() + "-wal")) return false;
  try {
    const Database database(file, Database::Access::read_only);
    return true;
  } catch (const Error&) {
    return false;
  }
}

fs::path existing_database(const fs::path& state) {
  auto original = StateFolder::database_in(state);
  if (std::error_code error; !exists(original, error) && !error) {
    throw Error(
        ErrorCode::not_found,
        fmt::format("there is no {}; name the service's folder with --state or --config", original.string()));
  }
  return original;
}

// The service's drafts have no extension.
std::set<fs::path> finished_files(const fs::path& folder) {
  std::set<fs::path> names;
  if (!exists(folder)) return names;
  for (const auto& entry : fs::directory_iterator(folder)) {
    if (entry.is_regular_file() && entry.path().has_extension()) names.insert(entry.path().filename());
  }
  return names;
}

// False if the service has removed it meanwhile. It replaces files whole, so no copy is torn.
bool copy_whole(const fs::path& from, const fs::path& to) {
  DraftFile draft(to);
  std::error_code error;
  copy_file(from, draft.path(), fs::copy_options::overwrite_existing, error);
  if (error && !exists(from)) return false;
  if (error) throw fs::filesystem_error("copy", from, to, error);
  draft.publish();
  return true;
}

enum class Files { change, never_change };

void mirror(const fs::path& from, const fs::path& to, Files files, BackupSummary& summary) {
  const auto names = finished_files(from);
  create_directory(to);
  for (const auto& name : finished_files(to)) {
    if (!names.contains(name)) remove(to / name);
  }
  for (const auto& name : names) {
    const bool held = files == Files::never_change && exists(to / name);
    if (!held && !copy_whole(from / name, to / name)) continue;
    ++summary.files;
    summary.bytes += static_cast<std::int64_t>(file_size(to / name));
  }
}

}  // namespace

BackupSummary back_up(const fs::path& state, const fs::path& file) {
  const auto original = existing_database(state);
  Database source(original, Database::Access::read_only);
  if (exists(file) && (equivalent(file, original) || !is_backup(file))) {
    throw Error(ErrorCode::already_exists,
                fmt::format("{} exists and is not an earlier backup; name another file", file.string()));
  }
  DraftFile draft(file);
  try {
    source.prepare("VACUUM INTO ?").bind(draft.path().string()).step();
  } catch (const Error& error) {
    throw Error(error.code(), fmt::format("cannot back up to {}: {}", file.string(), error.what()));
  }
  Database copy(draft.path(), Database::Access::read_only);
  copy.verify();
  const BackupSummary summary{.cameras = copy.integer("SELECT count(*) FROM cameras"),
                              .events = copy.integer("SELECT count(*) FROM events"),
                              .bytes = database_bytes(draft.path())};
  draft.publish();
  return summary;
}

BackupSummary back_up_to_folder(const fs::path& state, const fs::path& folder) {
  existing_database(state);
  const auto database = StateFolder::database_in(folder);
  try {
    create_directory(folder);
    if (equivalent(folder, state) || (!is_empty(folder) && !is_backup(database))) {
      throw Error(ErrorCode::already_exists,
                  fmt::format("{} is not an earlier backup; name a new or empty folder", folder.string()));
    }
    permissions(folder, fs::perms::owner_all);
    // The database comes first: it marks the folder as a backup, should the rest be interrupted.
    auto summary = back_up(state, database);
    mirror(state / "views", folder / "views", Files::change, summary);
    mirror(state / "evidence", folder / "evidence", Files::never_change, summary);
    return summary;
  } catch (const fs::filesystem_error& error) {
    throw Error(ErrorCode::unavailable, fmt::format("cannot back up to {}: {}: {}", folder.string(),
                                                    error.path1().string(), error.code().message()));
  }
}

}  // namespace ocelli

#include "service/store/backup.h"

#include <fmt/core.h>

#include <algorithm>

#include "service/store/backup_files.h"
#include "service/store/database.h"
#include "service/store/draft_file.h"
#include "service/store/event_table.h"
#include "service/store/run_history.h"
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

// A place in the log has the same name in two databases only if one was copied from the other after it. So
// this tells another state folder, and also one that was restored from an older backup than this.
void require_same_history(const fs::path& state, Database& source, const fs::path& file) {
  Database backup(file, Database::Access::read_only);
  const RunHistory ours(source);
  const RunHistory theirs(backup);
  const auto newest = kept_events(backup).newest;
  if (newest <= kept_events(source).newest && ours.token(newest) == theirs.token(newest)) return;
  throw Error(
      ErrorCode::already_exists,
      fmt::format(fmt::runtime(ours.token(0) == theirs.token(0)
                                   ? "{} holds events that {} lacks, as after a restore of an older backup{}"
                                   : "{} is a backup of another state folder than {}{}"),
                  file.string(), state.string(), "; name a new file or folder"));
}

void remove_drafts(const fs::path& file) {
  std::error_code error;
  for (const auto& entry : fs::directory_iterator(absolute(file).parent_path(), error)) {
    if (DraftFile::is_draft(entry.path(), file)) remove(entry.path(), error);
  }
}

// False if the service has removed it meanwhile. It replaces files whole, so no copy is torn, but for the end
// of the search record's journal, which is read as after a crash. The copy has the original's time.
bool copy_whole(const fs::path& from, const fs::path& to) {
  DraftFile draft(to);
  std::error_code error;
  const auto changed = last_write_time(from, error);
  if (!error) copy_file(from, draft.path(), fs::copy_options::overwrite_existing, error);
  if (error && !exists(from)) return false;
  if (error) throw fs::filesystem_error("copy", from, to, error);
  last_write_time(draft.path(), changed, error);  // without which it is only copied again
  draft.publish();
  return true;
}

enum class Files { change, seldom_change, never_change };

bool is_held(const fs::path& from, const fs::path& to, Files files) {
  if (files == Files::change || !exists(to)) return false;
  std::error_code removed;
  return files == Files::never_change ||
         (last_write_time(from, removed) == last_write_time(to) && file_size(from, removed) == file_size(to));
}

void mirror(const fs::path& from, const fs::path& to, Files files, BackupSummary& summary) {
  const auto names = finished_files(from);
  create_directory(to);
  // A state folder that was restored from a database alone has had no evidence to lose.
  for (const auto& name : exists(from) ? finished_files(to) : names) {
    if (!names.contains(name)) remove(to / name);
  }
  for (const auto& name : names) {
    if (!is_held(from / name, to / name, files) && !copy_whole(from / name, to / name)) continue;
    ++summary.files;
    summary.bytes += static_cast<std::int64_t>(file_size(to / name));
  }
}

BackupSummary copy_database(const fs::path& state, const fs::path& file) {
  const auto original = StateFolder::database_in(state);
  Database source(original, Database::Access::read_only);
  if (exists(file) && (equivalent(file, original) || !is_backup(file))) {
    throw Error(ErrorCode::already_exists,
                fmt::format("{} exists and is not an earlier backup; name another file", file.string()));
  }
  if (exists(file)) require_same_history(state, source, file);
  remove_drafts(file);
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

// Also if all that it holds is what an interrupted first backup left.
bool is_new(const fs::path& folder) {
  return std::ranges::all_of(fs::directory_iterator(folder), [&](const auto& entry) {
    return entry.path().filename() == "lost+found" ||
           DraftFile::is_draft(entry.path(), StateFolder::database_in(folder));
  });
}

}  // namespace

// Backups of one state folder take turns, so a draft that one finds is nobody's.
BackupSummary back_up(const fs::path& state, const fs::path& file) {
  const FileLock turn(existing_database(state), FileLock::Wait::yes);
  return copy_database(state, file);
}

BackupSummary back_up_to_folder(const fs::path& state, const fs::path& folder) {
  const FileLock turn(existing_database(state), FileLock::Wait::yes);
  const auto database = StateFolder::database_in(folder);
  try {
    create_directory(folder);
    if (equivalent(folder, state) || (!is_new(folder) && !is_backup(database))) {
      throw Error(ErrorCode::already_exists,
                  fmt::format("{} is not an earlier backup; name a new or empty folder", folder.string()));
    }
    permissions(folder, fs::perms::owner_all);
    // The database comes first: it marks the folder as a backup, should the rest be interrupted.
    auto summary = copy_database(state, database);
    DraftFile(interruption_mark(folder)).publish();
    mirror(state / "views", folder / "views", Files::change, summary);
    mirror(state / "evidence", folder / "evidence", Files::never_change, summary);
    // A journal that is sealed during one pass is missed by it, under both names.
    BackupSummary first_pass;
    mirror(state / "search", folder / "search", Files::seldom_change, first_pass);
    mirror(state / "search", folder / "search", Files::seldom_change, summary);
    remove(interruption_mark(folder));
    return summary;
  } catch (const fs::filesystem_error& error) {
    throw Error(ErrorCode::unavailable, fmt::format("cannot back up to {}: {}: {}", folder.string(),
                                                    error.path1().string(), error.code().message()));
  }
}

}  // namespace ocelli

#include "service/store/restore.h"

#include <absl/time/clock.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "service/model/camera_fields.h"
#include "service/model/names.h"
#include "service/store/backup_files.h"
#include "service/store/camera_store.h"
#include "service/store/draft_file.h"
#include "service/store/event_table.h"
#include "service/store/state_folder.h"
#include "vision/error.h"

namespace ocelli {
namespace {

namespace fs = std::filesystem;

// The database comes last, so that it is never in place without the rest.
const std::vector<std::string> parts = {"views",         "evidence",      "search",
                                        "ocelli.db-wal", "ocelli.db-shm", "ocelli.db"};

void check(bool done, const fs::path& path) {
  if (!done) throw fs::filesystem_error("restore", path, std::error_code(errno, std::generic_category()));
}

// Gathers what the state folder is to hold, beside what it does hold.
void stage(const fs::path& backup, const fs::path& state, const fs::path& draft, RestoreSummary& summary) {
  const bool whole = is_directory(backup);
  const auto copy = StateFolder::database_in(draft);
  {
    Database source(whole ? StateFolder::database_in(backup) : backup, Database::Access::read_only);
    source.verify();
    source.prepare("VACUUM INTO ?").bind(absolute(copy).string()).step();
  }
  Database database(copy, Database::Access::read_only);
  summary.cameras = std::ssize(load_cameras(database));
  const auto kept = kept_events(database);
  summary.events = kept.newest + 1 - kept.oldest;
  for (const std::string part : {"views", "evidence", "search"}) {
    create_directory(draft / part);
    for (const auto& name : finished_files((whole ? backup : state) / part)) {
      // A file of evidence starts with its event's id. The service replaces files whole, so a link is a copy,
      // but for the search record, whose erasures and last minutes then show in the earlier state too.
      if (!whole && part == "evidence" && name.string() >= event_id(kept.newest + 1)) continue;
      std::error_code unlinked;
      if (!whole) create_hard_link(state / part / name, draft / part / name, unlinked);
      if (whole || unlinked) copy_file((whole ? backup : state) / part / name, draft / part / name);
      ++summary.files;
    }
  }
  if (whole && exists(interruption_mark(backup))) {
    summary.warnings.emplace_back("the backup was interrupted, so some of its evidence may be missing");
  }
}

// Root may restore for the service's user.
void hand_over(const fs::path& draft, const fs::path& state) {
  struct stat owner = {};
  check(stat(state.c_str(), &owner) == 0, state);
  for (const auto& entry : fs::recursive_directory_iterator(draft)) {
    permissions(entry,
                entry.is_directory() ? fs::perms::owner_all : fs::perms::owner_read | fs::perms::owner_write);
    check(geteuid() != 0 || lchown(entry.path().c_str(), owner.st_uid, owner.st_gid) == 0, entry);
    check(synchronize(entry), entry);
  }
}

std::vector<StoredCamera> cameras_in(const fs::path& folder) {
  Database database(StateFolder::database_in(folder), Database::Access::read_only);
  return load_cameras(database);
}

std::vector<std::string> privacy_losses(const fs::path& state, const fs::path& draft) {
  std::map<std::string, v1::Camera> earlier;
  try {
    for (auto& stored : cameras_in(state)) earlier[stored.camera.name()] = stored.camera;
  } catch (const Error&) {
    return {};  // a database that is missing or damaged is the usual reason to restore
  }
  std::vector<std::string> losses;
  for (const auto& stored : cameras_in(draft)) {
    const auto loss = privacy_loss(earlier[stored.camera.name()], stored.camera);
    if (!loss.empty()) losses.push_back(loss);
  }
  return losses;
}

// Inside the state folder, which may be a mount point.
fs::path set_aside(const fs::path& state) {
  if (std::ranges::none_of(parts, [&](const auto& part) { return exists(state / part); })) return {};
  const auto name = absl::FormatTime("before-restore-%Y%m%dT%H%M%SZ", absl::Now(), absl::UTCTimeZone());
  auto folder = state / name;
  for (int number = 2; !create_directory(folder); ++number)
    folder = state / fmt::format("{}-{}", name, number);
  permissions(folder, fs::perms::owner_all);
  for (const auto& part : parts) {
    if (exists(state / part)) rename(state / part, folder / part);
  }
  return folder;
}

}  // namespace

RestoreSummary restore(const fs::path& backup, const fs::path& state) try {
  if (!exists(is_directory(backup) ? StateFolder::database_in(backup) : backup)) {
    throw Error(ErrorCode::not_found, fmt::format("there is no backup at {}", backup.string()));
  }
  const StateFolder folder(state, StateFolder::Use::restore);
  if (std::error_code missing;
      equivalent(backup, state, missing) || equivalent(backup, folder.database(), missing)) {
    throw Error(ErrorCode::invalid_argument, backup.string() + " is the state itself, and no backup of it");
  }
  const auto draft = state / "restoring.draft";
  RestoreSummary summary;
  try {
    remove_all(draft);
    create_directory(draft);
    permissions(draft, fs::perms::owner_all);
    stage(backup, state, draft, summary);
    hand_over(draft, state);
    std::ranges::move(privacy_losses(state, draft), std::back_inserter(summary.warnings));
  } catch (...) {
    std::error_code ignored;
    remove_all(draft, ignored);
    throw;
  }

  // From here to the end a service refuses to start, rather than take half a state for a new one.
  DraftFile(folder.restoring()).publish();
  summary.set_aside = set_aside(state);
  for (const auto& part : parts) {
    if (exists(draft / part)) rename(draft / part, state / part);
  }
  remove(draft);
  synchronize(state);
  remove(folder.restoring());
  return summary;
} catch (const fs::filesystem_error& error) {
  throw Error(ErrorCode::unavailable, fmt::format("cannot restore {}: {}: {}", backup.string(),
                                                  error.path1().string(), error.code().message()));
}

}  // namespace ocelli

#include "service/store/backup.h"

#include <fmt/core.h>

#include "service/store/database.h"
#include "service/store/draft_file.h"
#include "service/store/state_folder.h"
#include "vision/error.h"

namespace ocelli {
namespace {

// A database that a service has used has a write-ahead log beside it, and a backup has none.
bool is_backup(const std::filesystem::path& file) {
  if (!is_regular_file(file) || std::filesystem::exists(canonical(file).string() + "-wal")) return false;
  try {
    const Database database(file, Database::Access::read_only);
    return true;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace

BackupSummary back_up(const std::filesystem::path& state, const std::filesystem::path& file) {
  const auto original = StateFolder::database_in(state);
  if (std::error_code error; !exists(original, error) && !error) {
    throw Error(
        ErrorCode::not_found,
        fmt::format("there is no {}; name the service's folder with --state or --config", original.string()));
  }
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
  const BackupSummary summary{copy.integer("SELECT count(*) FROM cameras"),
                              copy.integer("SELECT count(*) FROM events"), database_bytes(draft.path())};
  draft.publish();
  return summary;
}

}  // namespace ocelli

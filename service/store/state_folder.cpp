#include "service/store/state_folder.h"

#include <spdlog/spdlog.h>

#include "service/store/database.h"
#include "service/store/file_system.h"
#include "vision/error.h"

namespace ocelli {
namespace {

using std::filesystem::perms;

// The folder of a mounted volume may be another user's, which is no reason not to run.
void make_private(const std::filesystem::path& path) {
  constexpr auto shared = perms::group_all | perms::others_all;
  std::error_code error;
  const auto before = status(path, error).permissions();
  if (error || (before & shared) == perms::none) return;
  permissions(path, shared, std::filesystem::perm_options::remove, error);
  if (error)
    spdlog::warn("{} is open to other users, and cannot be closed: {}", path.string(), error.message());
}

// Reading every page of a long log would leave the cameras unwatched for a minute at each start. Damage there
// is still reported by whatever meets it.
void verify(const std::filesystem::path& path) {
  constexpr std::int64_t quick_bytes = 512 << 20;
  Database database(path, Database::Access::read_only);
  if (database_bytes(path) <= quick_bytes) return database.verify();
  auto tables = database.prepare(
      "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT IN ('events', 'counts')");
  while (tables.step()) database.verify(tables.bytes(0));
}

}  // namespace

StateFolder::StateFolder(std::filesystem::path path, Use use) : path_(std::move(path)) {
  const auto failure = [&](const std::string& cause) {
    return Error(ErrorCode::unavailable,
                 fmt::format("cannot keep state in {}: {}; choose another folder with --state",
                             path_.string(), cause));
  };
  std::error_code error;
  create_directories(path_, error);
  if (error) throw failure(error.message());
  if (const auto kind = network_file_system(path_); !kind.empty()) {
    throw failure(
        fmt::format("it is on a network file system ({}), where the database would be damaged", kind));
  }
  try {
    // On the folder itself, which nobody can delete by mistake.
    lock_.emplace(path_, FileLock::Wait::no);
  } catch (const std::system_error& refusal) {
    if (refusal.code() != std::errc::operation_would_block) throw failure(refusal.code().message());
    if (use == Use::serve) throw failure("another 'ocelli serve' is using it");
    throw Error(ErrorCode::failed_precondition,
                fmt::format("a running service is using {}; stop it first", path_.string()));
  }
  if (use == Use::serve && exists(restoring())) {
    throw Error(ErrorCode::failed_precondition,
                fmt::format("a restore of {} was interrupted; run 'ocelli restore' again", path_.string()));
  }
  if (use == Use::serve && exists(database())) verify(database());
  // Closing a folder such as /tmp would lock everyone else out of it.
  if ((status(path_, error).permissions() & perms::sticky_bit) == perms::none) make_private(path_);
  for (const char* suffix : {"", "-wal", "-shm"}) make_private(database().string() + suffix);
}

}  // namespace ocelli

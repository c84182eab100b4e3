#include "service/store/state_folder.h"

#include <fcntl.h>
#include <spdlog/spdlog.h>
#include <sys/file.h>
#include <unistd.h>

#include "service/store/database.h"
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

}  // namespace

StateFolder::StateFolder(std::filesystem::path path) : path_(std::move(path)) {
  const auto failure = [&](const std::string& cause) {
    return Error(ErrorCode::unavailable,
                 fmt::format("cannot keep state in {}: {}; choose another folder with --state",
                             path_.string(), cause));
  };
  std::error_code error;
  create_directories(path_, error);
  if (error) throw failure(error.message());
  // The lock is on the folder itself, which a read-only disk allows and nobody can delete by mistake.
  lock_ = open(path_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (lock_ < 0) throw failure(std::generic_category().message(errno));
  try {
    if (flock(lock_, LOCK_EX | LOCK_NB) != 0) {
      throw failure(errno == EWOULDBLOCK ? "another 'ocelli serve' is using it"
                                         : std::generic_category().message(errno));
    }
    if (exists(database())) Database(database(), Database::Access::read_only).verify();
  } catch (...) {
    close(lock_);
    throw;
  }
  // Closing a folder such as /tmp would lock everyone else out of it.
  if ((status(path_, error).permissions() & perms::sticky_bit) == perms::none) make_private(path_);
  for (const char* suffix : {"", "-wal", "-shm"}) make_private(database().string() + suffix);
}

StateFolder::~StateFolder() {
  close(lock_);
}

}  // namespace ocelli

#include "service/store/state_folder.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>

#include "vision/error.h"

namespace ocelli {

StateFolder::StateFolder(std::filesystem::path path) : path_(std::move(path)) {
  const auto failure = [&](const std::string& cause) {
    return Error(ErrorCode::unavailable,
                 fmt::format("cannot keep state in {}: {}; choose another folder with --state",
                             path_.string(), cause));
  };
  std::error_code error;
  if (std::filesystem::create_directories(path_, error)) {
    std::filesystem::permissions(path_, std::filesystem::perms::owner_all, error);
  }
  if (error) throw failure(error.message());
  lock_ = open((path_ / "lock").c_str(), O_CREAT | O_RDWR | O_CLOEXEC, 0600);
  if (lock_ >= 0 && flock(lock_, LOCK_EX | LOCK_NB) == 0) return;
  const int cause = errno;
  if (lock_ >= 0) close(lock_);
  throw failure(cause == EWOULDBLOCK ? "another 'ocelli serve' is using it"
                                     : std::generic_category().message(cause));
}

StateFolder::~StateFolder() {
  close(lock_);
}

}  // namespace ocelli

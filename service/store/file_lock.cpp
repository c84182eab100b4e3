#include "service/store/file_lock.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <system_error>

namespace ocelli {

FileLock::FileLock(const std::filesystem::path& path, Wait wait)
    : file_(open(path.c_str(), O_RDONLY | O_CLOEXEC)) {
  if (file_ >= 0 && flock(file_, wait == Wait::yes ? LOCK_EX : LOCK_EX | LOCK_NB) == 0) return;
  const int cause = errno;
  if (file_ >= 0) close(file_);
  throw std::system_error(cause, std::generic_category(), "cannot lock " + path.string());
}

FileLock::~FileLock() {
  close(file_);
}

}  // namespace ocelli

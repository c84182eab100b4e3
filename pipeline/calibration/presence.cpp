#include "pipeline/calibration/presence.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

namespace ocelli {
namespace {

// Anyone may have put anything under that name: a link is not followed, and a pipe not waited for.
int open_mark(std::string_view what, int flags = 0) {
  std::string name(what);
  std::ranges::replace_if(name, [](unsigned char c) { return std::isalnum(c) == 0; }, '-');
  std::error_code error;
  const auto path = std::filesystem::temp_directory_path(error) / ("ocelli-" + name + ".lock");
  return error ? -1 : open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK | flags, 0444);
}

}  // namespace

Presence::Presence(std::string_view what) : file_(open_mark(what, O_CREAT | O_EXCL)) {
  if (file_ >= 0) {
    fchmod(file_, 0444);  // for other users, whatever the umask
  } else {
    file_ = open_mark(what);
  }
  struct flock lock{.l_type = F_RDLCK, .l_whence = SEEK_SET};
  if (file_ >= 0) fcntl(file_, F_OFD_SETLK, &lock);
}

Presence::~Presence() {
  if (file_ >= 0) close(file_);
}

bool Presence::of(std::string_view what) {
  const int file = open_mark(what);
  if (file < 0) return false;
  struct flock lock{.l_type = F_WRLCK, .l_whence = SEEK_SET};
  const bool held = fcntl(file, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
  close(file);
  return held;
}

}  // namespace ocelli

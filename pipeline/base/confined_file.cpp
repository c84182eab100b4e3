#include "pipeline/base/confined_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <string_view>

#include "vision/error.h"

namespace ocelli {
namespace {

constexpr std::string_view divider = "/././";

}  // namespace

std::filesystem::path confine(const std::filesystem::path& folder, const std::filesystem::path& name) {
  return (folder == "/" ? "" : folder.string()) + std::string(divider) + name.string();
}

ConfinedFile::ConfinedFile(std::filesystem::path path) : path_(std::move(path)) {
  const std::size_t end = path_.native().find(divider);
  if (end == std::string::npos) return;
  const std::string folder = path_.native().substr(0, end + 1);

  // O_PATH reads nothing, and neither wakes a device nor waits for a pipe.
  descriptor_ = open(path_.c_str(), O_PATH | O_CLOEXEC);
  if (descriptor_ < 0) {
    if (errno == ENOENT) throw Error(ErrorCode::not_found, "no such file");
    throw Error(ErrorCode::permission_denied, std::generic_category().message(errno));
  }
  path_ = "/proc/self/fd/" + std::to_string(descriptor_);
  std::error_code error;
  const bool inside = read_symlink(path_, error).native().starts_with(folder);
  if (inside && is_regular_file(path_, error)) return;
  const char* fault = is_directory(path_, error) ? "it is a folder" : "it is not a regular file";
  close(descriptor_);
  throw Error(ErrorCode::permission_denied, inside ? fault : "it leads outside " + folder);
}

ConfinedFile::~ConfinedFile() {
  if (descriptor_ >= 0) close(descriptor_);
}

}  // namespace ocelli

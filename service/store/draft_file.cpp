#include "service/store/draft_file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cstdlib>

#include "vision/error.h"

namespace ocelli {
namespace {

Error failure(const std::filesystem::path& target) {
  const auto cause = std::generic_category().message(errno);
  return {ErrorCode::unavailable, fmt::format("cannot write {}: {}", target.string(), cause)};
}

bool synchronize(const std::filesystem::path& path) {
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) return false;
  const bool done = fsync(file) == 0;
  close(file);
  return done;
}

}  // namespace

DraftFile::DraftFile(const std::filesystem::path& target) : target_(absolute(target)) {
  std::string name = target_.string() + ".draft-XXXXXX";
  const int file = mkostemp(name.data(), O_CLOEXEC);
  if (file < 0) throw failure(target_);
  close(file);
  path_ = name;
}

DraftFile::~DraftFile() {
  unlink(path_.c_str());
}

void DraftFile::publish() {
  if (!synchronize(path_) || rename(path_.c_str(), target_.c_str()) != 0) throw failure(target_);
  // Some file systems cannot do this to a folder, and the file is in place by now.
  synchronize(target_.parent_path());
}

}  // namespace ocelli

#include "service/store/draft_file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cstdlib>

#include "vision/error.h"

namespace ocelli {
namespace {

constexpr std::string_view infix = ".draft-";
constexpr std::string_view pattern = "XXXXXX";
constexpr std::string_view journal = "-journal";

Error failure(const std::filesystem::path& target) {
  const auto cause = std::generic_category().message(errno);
  return {ErrorCode::unavailable, fmt::format("cannot write {}: {}", target.string(), cause)};
}

}  // namespace

bool synchronize(const std::filesystem::path& path) {
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) return false;
  const bool done = fsync(file) == 0;
  const int cause = errno;
  close(file);
  errno = cause;
  return done;
}

bool DraftFile::is_draft(const std::filesystem::path& file, const std::filesystem::path& target) {
  // SQLite puts its journal beside a draft.
  auto name = file.filename().string();
  if (name.ends_with(journal)) name.resize(name.size() - journal.size());
  const auto start = target.filename().string().append(infix);
  return name.starts_with(start) && name.size() == start.size() + pattern.size();
}

DraftFile::DraftFile(const std::filesystem::path& target) : target_(absolute(target)) {
  std::string name = target_.string().append(infix).append(pattern);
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

#include "service/cli/saved_file.h"

#include <fmt/core.h>

#include "vision/error.h"

namespace ocelli::cli {

SavedFile::SavedFile(std::string name) : name_(std::move(name)) {
  if (name_ == "-") return;
  std::error_code absent;
  const auto status = std::filesystem::symlink_status(name_, absent);
  if (!exists(status) || is_regular_file(status)) draft_ = name_ + ".part";
  file_.emplace(draft_.empty() ? name_ : draft_);
  progress_.emplace("Saving");
}

SavedFile::~SavedFile() {
  if (std::error_code ignored; !draft_.empty()) std::filesystem::remove(draft_, ignored);
}

void SavedFile::add(const v1::ReadEvidenceResponse& part) {
  size_ = part.size_bytes();
  written_ += std::ssize(part.data());
  if (!file_) return print(part.data());
  file_->write(part.data());
  if (written_ < size_) progress_->update(static_cast<double>(written_) / static_cast<double>(size_));
}

void SavedFile::finish() {
  progress_.reset();
  if (written_ != size_) {
    throw Error(ErrorCode::unavailable,
                fmt::format("the service sent {} of the file's {} bytes", written_, size_));
  }
  if (draft_.empty()) return;
  std::error_code error;
  std::filesystem::rename(draft_, name_, error);
  if (error) throw Error(ErrorCode::unavailable, fmt::format("cannot write {}: {}", name_, error.message()));
  draft_.clear();
}

}  // namespace ocelli::cli

#pragma once

#include <filesystem>

namespace ocelli {

// An empty file, private to this user, beside the one that it is to become. It is removed unless it is
// published. Failures are Errors that name the target.
class DraftFile {
 public:
  explicit DraftFile(const std::filesystem::path& target);
  ~DraftFile();
  DraftFile(const DraftFile&) = delete;
  DraftFile& operator=(const DraftFile&) = delete;

  const std::filesystem::path& path() const { return path_; }
  // Replaces the target in one step, which survives a power cut.
  void publish();

 private:
  std::filesystem::path target_;
  std::filesystem::path path_;
};

}  // namespace ocelli

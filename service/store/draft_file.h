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

  // Whether `file` is a draft of `target`, such as a process that was killed leaves.
  static bool is_draft(const std::filesystem::path& file, const std::filesystem::path& target);

  const std::filesystem::path& path() const { return path_; }
  // Replaces the target in one step, which survives a power cut.
  void publish();

 private:
  std::filesystem::path target_;
  std::filesystem::path path_;
};

// Whether a file's bytes, or a folder's names, are on the disk. If not, errno says why.
bool synchronize(const std::filesystem::path& path);

}  // namespace ocelli

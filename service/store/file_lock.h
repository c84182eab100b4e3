#pragma once

#include <filesystem>

namespace ocelli {

// An advisory lock on a file or folder, which a read-only disk allows and which ends with its process.
class FileLock {
 public:
  enum class Wait { no, yes };

  // Throws std::system_error, with `operation_would_block` if another holds it.
  FileLock(const std::filesystem::path& path, Wait wait);
  ~FileLock();
  FileLock(const FileLock&) = delete;
  FileLock& operator=(const FileLock&) = delete;

 private:
  int file_;
};

}  // namespace ocelli

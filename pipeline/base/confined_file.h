#pragma once

#include <filesystem>

namespace ocelli {

// A path to `name` that ConfinedFile opens only while it leads to a file inside `folder`, which is a real
// path. It carries the folder with it: "/././" stands between the two.
std::filesystem::path confine(const std::filesystem::path& folder, const std::filesystem::path& name);

// Holds on to the file that a path leads to now, so that no link can be swapped in between checking and
// reading it. A path that is not from confine() is taken as it is.
class ConfinedFile {
 public:
  // Throws `not_found`, or `permission_denied` for what is outside the folder or no regular file.
  explicit ConfinedFile(std::filesystem::path path);
  ~ConfinedFile();
  ConfinedFile(const ConfinedFile&) = delete;
  ConfinedFile& operator=(const ConfinedFile&) = delete;

  // What to open, while this lives.
  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
  int descriptor_ = -1;
};

}  // namespace ocelli

#pragma once

#include <filesystem>
#include <optional>

#include "service/store/file_lock.h"

namespace ocelli {

// The folder that outlives the service, held against any other process for as long as this lives.
class StateFolder {
 public:
  enum class Use { serve, restore };

  // Creates it if it is missing, and makes it private to this user. Throws if another process holds it, or if
  // it is on a network. To serve, it also throws if its database is damaged, another program's or a newer
  // version's, or if a restore was interrupted.
  explicit StateFolder(std::filesystem::path path, Use use = Use::serve);

  static std::filesystem::path database_in(const std::filesystem::path& folder) {
    return folder / "ocelli.db";
  }
  std::filesystem::path database() const { return database_in(path_); }
  std::filesystem::path admin_token() const { return path_ / "admin.token"; }
  std::filesystem::path calibration() const { return path_ / "calibration"; }
  std::filesystem::path evidence() const { return path_ / "evidence"; }
  std::filesystem::path link_key() const { return path_ / "link.key"; }
  std::filesystem::path search() const { return path_ / "search"; }
  std::filesystem::path views() const { return path_ / "views"; }
  // It is there only while a restore is exchanging the files.
  std::filesystem::path restoring() const { return path_ / "restoring"; }

 private:
  std::filesystem::path path_;
  std::optional<FileLock> lock_;
};

}  // namespace ocelli

#pragma once

#include <filesystem>

namespace ocelli {

// The folder that outlives the service, held against any other process for as long as this lives.
class StateFolder {
 public:
  // Creates it if it is missing, and makes it private to this user. Throws if another process holds it, or
  // if its database is damaged, another program's or a newer version's.
  explicit StateFolder(std::filesystem::path path);
  ~StateFolder();
  StateFolder(const StateFolder&) = delete;
  StateFolder& operator=(const StateFolder&) = delete;

  static std::filesystem::path database_in(const std::filesystem::path& folder) {
    return folder / "ocelli.db";
  }
  std::filesystem::path database() const { return database_in(path_); }
  std::filesystem::path calibration() const { return path_ / "calibration"; }
  std::filesystem::path evidence() const { return path_ / "evidence"; }
  std::filesystem::path views() const { return path_ / "views"; }

 private:
  std::filesystem::path path_;
  int lock_ = -1;
};

}  // namespace ocelli

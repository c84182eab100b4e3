#pragma once

#include <filesystem>

namespace ocelli {

// The folder that outlives the service, held against any other process for as long as this lives.
class StateFolder {
 public:
  // Creates it, private to this user, if it is missing. Throws if another process holds it.
  explicit StateFolder(std::filesystem::path path);
  ~StateFolder();
  StateFolder(const StateFolder&) = delete;
  StateFolder& operator=(const StateFolder&) = delete;

  std::filesystem::path database() const { return path_ / "ocelli.db"; }
  std::filesystem::path calibration() const { return path_ / "calibration"; }

 private:
  std::filesystem::path path_;
  int lock_ = -1;
};

}  // namespace ocelli

#pragma once

#include <map>
#include <mutex>
#include <string>

#include "service/store/database.h"

namespace ocelli {

// What each stored camera has learned and should know again after a restart, as bytes. It goes when the
// camera is removed. Any thread may call it. A change is on disk when its call returns, and throws if it
// cannot be.
class CameraMemory {
 public:
  explicit CameraMemory(const std::filesystem::path& path) : database_(path) {}

  // Empty if there is none.
  std::string get(const std::string& camera);
  // By camera, in one write. Those of cameras that are not stored are dropped.
  void put(const std::map<std::string, std::string>& memories);
  void erase(const std::string& camera);

 private:
  std::mutex mutex_;
  Database database_;
};

}  // namespace ocelli

#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "ocelli/v1/camera.pb.h"
#include "service/store/database.h"

namespace ocelli {

struct StoredCamera {
  v1::Camera camera;      // what was given, secrets included, with its etag and times
  std::string listed_as;  // its entry in the configuration file when that was last applied, or empty
};

// One thread at a time. A change is on disk when its call returns.
class CameraStore {
 public:
  explicit CameraStore(const std::filesystem::path& path) : database_(std::in_place, path) {}
  // Keeps nothing, for cameras whose record is elsewhere.
  CameraStore() = default;

  std::vector<StoredCamera> load();
  void put(const std::string& id, const StoredCamera& stored);
  // By id, in one write.
  void put_all(const std::map<std::string, StoredCamera>& cameras);
  void erase(const std::string& id);

 private:
  std::optional<Database> database_;
};

}  // namespace ocelli

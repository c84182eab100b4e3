#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "ocelli/v1/camera.pb.h"
#include "service/store/store.h"

namespace ocelli {

struct StoredCamera {
  v1::Camera camera;      // what was given, secrets included, with its etag and times
  std::string listed_as;  // its entry in the configuration file when that was last applied, or empty
  // The settings to which that entry gave an empty value. Format 1 did not record them.
  std::optional<std::set<std::string>> cleared;
};

// The privacy areas with which a camera left. They go on covering the evidence of the events before that.
struct PastPrivacy {
  std::int64_t through = 0;  // the newest event then
  v1::Analysis analysis;     // with nothing else
};

// Ordered by id.
std::vector<StoredCamera> load_cameras(Database& database);

// The cameras, and the devices that are to take none. Any thread may call it. A change is on disk when its
// call returns.
class CameraStore {
 public:
  enum class Records { here, elsewhere };  // elsewhere, only what cameras leave behind is kept
  using Changes = std::map<std::string, std::optional<StoredCamera>>;  // by id; an empty one is a removal

  explicit CameraStore(Store& store, Records records = Records::here) : store_(store), records_(records) {}

  std::vector<StoredCamera> load();
  // In one write. A camera that is removed leaves its privacy areas behind.
  void save(const Changes& changes);

  // For a camera whose record is elsewhere.
  void leave_privacy(const std::string& id, const v1::Analysis& analysis);
  // Oldest first. With `recorded`, they end with the areas in the camera's record, if it still has one.
  std::vector<PastPrivacy> past_privacy(const std::string& id, bool recorded = false);

  std::set<std::string> drained_devices();
  void set_drained(const std::string& device_id, bool drained);

 private:
  Store& store_;
  Records records_;
};

}  // namespace ocelli

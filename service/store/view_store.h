#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "vision/time.h"

namespace ocelli {

class ViewMemory;

// Keeps each camera's proper view and heat map in a file of its own. A file that is damaged or cannot be
// written costs a warning, as the view can be learned again. Any thread may call it.
class ViewStore {
 public:
  explicit ViewStore(std::filesystem::path folder) : folder_(std::move(folder)) {}

  // The same memory for as long as anybody holds it. A camera with another URI has another view.
  std::shared_ptr<ViewMemory> of(const std::string& camera, const std::string& uri);
  void erase(const std::string& camera);

  // For cameras that come and go. One that arrives finds the view that it left, unless that is over a day old
  // or belongs to another `identity`: a camera of the same name that has been deleted since. It does not
  // find tampering open, which may have ended elsewhere.
  void arrive(const std::string& camera, const std::string& identity);
  void leave(const std::string& camera);

  // Those with a new proper view, and those not saved for ten minutes.
  void save_due(Instant now);
  void save_all();

 private:
  using Key = std::pair<std::string, std::string>;  // the camera, and the first line of its file
  struct OpenView {
    std::weak_ptr<ViewMemory> memory;
    int saved_revision = 0;
    Instant due;
  };

  std::filesystem::path file_of(const std::string& camera) const { return folder_ / (camera + ".view"); }
  std::filesystem::path identity_of(const std::string& camera) const {
    return folder_ / (camera + ".identity");
  }
  bool outdated(const std::string& camera) const;
  void forget(const std::string& camera);
  void sweep();
  void load(const Key& key, ViewMemory& memory) const;
  void save(const Key& key, const ViewMemory& memory);

  const std::filesystem::path folder_;
  std::mutex mutex_;  // before a memory's
  std::map<Key, OpenView> open_;
  Instant sweep_due_;
  bool in_fleet_ = false;  // cameras come by arrive()
  bool failing_ = false;
};

}  // namespace ocelli

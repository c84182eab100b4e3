#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "service/model/backend.h"
#include "service/model/configured_camera.h"
#include "service/model/source_rules.h"
#include "service/node/dispatcher.h"
#include "service/store/camera_store.h"
#include "service/store/view_store.h"

namespace ocelli {

// Keeps the store and the dispatcher in step: a change is on disk before it takes effect. Its calls are those
// of Backend. Any thread may call it.
class CameraRegistry {
 public:
  CameraRegistry(CameraStore& store, ViewStore& views, const Stations& stations, Dispatcher& dispatcher,
                 SourceRules rules)
      : store_(store),
        views_(views),
        stations_(stations),
        dispatcher_(dispatcher),
        rules_(std::move(rules)) {}

  // Applies the configuration's cameras, starts the stored ones by priority, and parks those that do not fit.
  // One that cannot start, as its file is no longer allowed or no device can run it, is kept offline with the
  // reason.
  void start(const ConfiguredCameras& listed);
  // Applies them to the running cameras. Both create a camera for a new entry, change in it what differs from
  // the entry as last applied, and remove it when the entry has left the list. They throw InvalidSetting for
  // a bad entry, before anything has changed. What the disk refuses takes effect, and is left to
  // save_pending().
  void reload(const ConfiguredCameras& listed);

  v1::Camera get(const std::string& id) const;
  CameraPage list(const std::string& after_id, int limit) const;
  v1::Camera create(const v1::Camera& camera, Change change);
  v1::Camera update(const std::string& id, const std::string& etag, const Backend::CameraEdit& edit,
                    Change change);
  v1::Camera move(const std::string& id, const std::string& device, Change change);
  void remove(const std::string& id, const std::string& etag, Change change);
  // As Node's.
  void assign(const v1::Camera& camera, const std::string& identity);
  void release(const std::string& id, const std::string& reason);

  std::future<FrameReport> snapshot(const std::string& id, PictureRequest pictures);
  std::vector<AccessUnit> history(const std::string& id) const;
  std::vector<PastPrivacy> privacy(const std::string& id) const;
  // Stores the profiles that cameras were seen to have, and what the configuration has changed, in one write.
  void save_pending();

 private:
  struct Entry {
    StoredCamera stored;
    std::optional<CameraStatus> failure;  // why it could not start; without one, the dispatcher has it
  };

  Tenant runnable(const v1::Camera& camera) const;
  void drop(const std::string& id, const std::string& reason);
  void require_started(const std::string& id) const;
  CameraStore::Changes changes_for(const ConfiguredCameras& listed) const;
  ConfiguredCamera checked(const ConfiguredCamera& given) const;
  std::optional<StoredCamera> revised(const ConfiguredCamera& entry) const;
  void note_applied(const std::string& id, const std::optional<StoredCamera>& stored);
  void save_applied();
  void save_unsaved();
  const Entry& find(const std::string& id, const std::string& etag = {}) const;
  v1::Camera with_status(const Entry& entry) const;

  CameraStore& store_;
  ViewStore& views_;
  const Stations& stations_;
  Dispatcher& dispatcher_;
  const SourceRules rules_;

  // A change holds `change_mutex_` throughout, and takes `mutex_` after it only to alter `entries_`, so
  // that readers never wait for the disk. Either one allows reading `entries_`. The dispatcher's locks come
  // last, and it has a camera for at least as long as `entries_` says so.
  std::mutex change_mutex_;
  mutable std::mutex mutex_;
  std::map<std::string, Entry> entries_;
  std::set<std::string> unsaved_;  // the cameras whose record is behind `entries_`; under `change_mutex_`
};

}  // namespace ocelli

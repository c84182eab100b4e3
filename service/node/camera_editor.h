#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string>

#include "service/model/configured_camera.h"
#include "service/model/source_rules.h"
#include "service/node/camera_manager.h"
#include "service/store/view_store.h"

namespace ocelli {

// Every way in which a machine's cameras are changed: through the API, by the configuration file, or by a
// fleet. It checks a change, stores it and hands it to the manager, one change at a time and on the caller's
// thread. It keeps no camera itself. Any thread may call it.
class CameraEditor final : public CameraBackend {
 public:
  // A `worker` refuses changes through the API.
  CameraEditor(CameraManager& manager, const DeviceContexts& devices, CameraStore& store, ViewStore& views,
               SourceRules rules, bool worker);

  // Applies the configuration's cameras, starts the stored ones by priority, and parks those that do not fit.
  // One that cannot start, as its file is no longer allowed or no device can run it, is kept offline with the
  // reason.
  void start(const ConfiguredCameras& listed);
  // Applies them to the running cameras. Both create a camera for a new entry, change in it what differs from
  // the entry as last applied, and remove it when the entry has left the list. They throw InvalidSetting for
  // a bad entry, before anything has changed. What the disk refuses takes effect, and is left to
  // save_pending().
  void reload(const ConfiguredCameras& listed);

  v1::Camera camera(const std::string& id) override { return manager_.camera(id); }
  CameraPage cameras(const std::string& after, int limit) override { return manager_.cameras(after, limit); }
  // A change is on disk before it takes effect.
  v1::Camera create(const v1::Camera& camera, Change change) override;
  v1::Camera update(const std::string& id, const std::string& etag, const CameraEdit& edit,
                    Change change) override;
  v1::Camera move(const std::string& id, const std::string& device, Change change) override;
  void remove(const std::string& id, const std::string& etag, Change change) override;
  std::vector<std::string> arm(const ArmingOrder& order) override;
  v1::DrainDeviceResponse drain(int device);
  void undrain(int device);

  // Adds or changes a camera that a fleet has placed here, and parks it if it does not fit. A new one brings
  // its learned profile, and gets back the view that the same `identity` left here.
  void assign(const v1::Camera& camera, const std::string& identity);
  // Gives the camera, if it is here, the command that a fleet holds for it.
  void assign_arming(const std::string& id, const v1::Arming& arming);
  // Removes the camera, if it is here, but keeps its view. Its open events end with `reason`.
  void release(const std::string& id, const std::string& reason);

  // Stores the profiles that cameras were seen to have, and what the configuration has changed, in one write.
  void save_pending();
  // Waits for a change under way, and saves what is pending. Changes then throw `unavailable`.
  void close();

 private:
  using Records = std::map<std::string, StoredCamera>;

  std::unique_lock<std::mutex> begin_change();
  std::unique_lock<std::mutex> begin_api_change();
  PreparedCamera existing(const std::string& id, const std::string& etag = {}) const;
  PreparedCamera prepare(const StoredCamera& stored, const v1::Camera& before) const;
  CameraStore::Changes changes_for(const ConfiguredCameras& listed, const Records& records) const;
  ConfiguredCamera checked(const ConfiguredCamera& given, const Records& records) const;
  void note_applied(const std::string& id, const std::optional<StoredCamera>& stored, const Records& before);
  void save_applied();
  void save_unsaved();

  CameraManager& manager_;
  const DeviceContexts& devices_;
  CameraStore& store_;
  ViewStore& views_;
  const SourceRules rules_;
  const bool worker_;

  std::atomic<bool> closed_ = false;
  // A change holds it throughout, also while it waits for the disk. It comes before every other lock, and
  // neither the manager's loop nor any reader takes it.
  std::mutex mutex_;
  std::set<std::string> unsaved_;  // the cameras whose record is behind the manager's
};

}  // namespace ocelli

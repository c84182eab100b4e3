#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "pipeline/schedule/engine.h"
#include "service/api/backend.h"
#include "service/store/camera_store.h"

namespace ocelli {

// Keeps the store and the engine in step: a change is on disk before it takes effect. Its calls are those of
// Backend. Any thread may call it.
class CameraRegistry {
 public:
  CameraRegistry(CameraStore& store, Engine& engine, std::filesystem::path media_root)
      : store_(store), engine_(engine), media_root_(std::move(media_root)) {}

  // Starts the stored cameras. One that cannot start, as its file is no longer allowed or this device cannot
  // run its settings, is kept offline with the reason.
  //
  // With a configuration file, first applies its list: an entry that is new or has changed since the last
  // start replaces the camera, and one that has left the list removes it. Changes made through the API
  // otherwise stand. Throws InvalidSetting for a bad entry, before anything has changed.
  void start(const std::optional<std::vector<v1::Camera>>& listed);

  v1::Camera get(const std::string& id) const;
  CameraPage list(const std::string& after_id, int limit) const;
  v1::Camera create(const v1::Camera& camera, Change change);
  v1::Camera update(const std::string& id, const std::string& etag, const Backend::CameraEdit& edit,
                    Change change);
  void remove(const std::string& id, const std::string& etag, Change change);

  // Throws `failed_precondition`, with the reason, for a camera that the engine does not have.
  void require_running(const std::string& id) const;
  std::vector<RunningCamera> running() const;

 private:
  struct Entry {
    StoredCamera stored;
    std::optional<CameraSpec> spec;  // as the engine has it; empty if it could not start
    CameraStatus failure;            // why not
  };

  CameraSpec runnable(const v1::Camera& camera) const;
  void apply_list(const std::vector<v1::Camera>& listed);
  const Entry& find(const std::string& id, const std::string& etag = {}) const;
  v1::Camera with_status(const Entry& entry) const;

  CameraStore& store_;
  Engine& engine_;
  std::filesystem::path media_root_;

  // A change holds `change_mutex_` throughout, and takes `mutex_` after it only to alter the engine and
  // `entries_` together, so that readers never wait for the disk. Either one allows reading `entries_`.
  std::mutex change_mutex_;
  mutable std::mutex mutex_;
  std::map<std::string, Entry> entries_;
};

}  // namespace ocelli

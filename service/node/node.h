#pragma once

#include <functional>
#include <memory>
#include <shared_mutex>
#include <thread>

#include "service/model/backend.h"
#include "service/node/camera_registry.h"
#include "service/outputs/evidence/recorder.h"
#include "service/outputs/frame_feed.h"
#include "service/outputs/thumbnail_cache.h"
#include "service/store/event_log.h"

namespace ocelli {

struct NodeOptions {
  EngineOptions engine;
  CapacityOptions capacity;
  std::filesystem::path media_root;
  ConfiguredCameras listed;
  std::function<void(const Error&)> on_failure;  // of a device; called once for each, on its engine's thread
  LedgerOptions admission;
  std::filesystem::path secrets;
  EvidenceOptions evidence;
  std::filesystem::path views;  // a folder; without one, views are learned afresh at every start
  bool worker = false;          // its cameras change only through assign() and release()
};

// The backend of one process: its cameras, on its devices.
class Node final : public Backend {
 public:
  // Calibrates the devices, which takes seconds unless that is cached, and starts the cameras. All that it is
  // given must outlive it.
  Node(std::span<const ChosenDevice> devices, CameraStore& store, EventLog& log, const NodeOptions& options);
  ~Node() override;

  // Stops the cameras, and logs the ends of their open events. From then on, calls throw `unavailable`, but
  // the event log can still be read.
  void stop();

  // Applies the cameras of the configuration file again. Throws InvalidSetting, with nothing changed.
  void reload(const ConfiguredCameras& listed);

  void add_histograms(Scrape& scrape) const;
  // Of its first device.
  Machine machine() const;

  // Adds or changes a camera that was placed elsewhere, and parks it if it does not fit. A new one brings its
  // learned profile, and gets back the view that the same `identity` left here.
  void assign(const v1::Camera& camera, const std::string& identity);
  // Removes the camera, if it is here, but keeps its view. Its open events end with `reason`.
  void release(const std::string& id, const std::string& reason);
  ViewStore& views() { return views_; }

  v1::Camera camera(const std::string& id) override;
  CameraPage cameras(const std::string& after_id, int limit) override;
  v1::Camera create(const v1::Camera& camera, Change change) override;
  v1::Camera update(const std::string& id, const std::string& etag, const CameraEdit& edit,
                    Change change) override;
  v1::Camera move(const std::string& id, const std::string& device, Change change) override;
  void remove(const std::string& id, const std::string& etag, Change change) override;
  FrameReport snapshot(const std::string& id, PictureRequest pictures) override;
  std::future<FrameReport> next_frame(const std::string& id, PictureRequest pictures) override;
  std::vector<AccessUnit> history(const std::string& id) override;
  Activity activity(const std::string& id) override;
  void accept_view(const std::string& id) override;
  v1::FindDuplicateCamerasResponse duplicates(double min_correlation) override;
  std::vector<v1::Device> devices() override;
  v1::Capacity capacity(const std::string& device_id, const Workload& wanted) override;
  std::string resolve_device(const std::string& device) override;
  v1::DrainDeviceResponse drain(const std::string& device_id) override;
  void undrain(const std::string& device_id) override;
  std::vector<PastPrivacy> privacy(const std::string& id) override { return registry_.privacy(id); }
  EventLog& events() override { return log_; }
  FrameFeed& frames() override { return feed_; }
  ThumbnailCache& thumbnails() override { return thumbnails_; }
  EvidenceStore& evidence() override { return evidence_; }

 private:
  // Keeps the engines alive, or throws if they have stopped.
  std::shared_lock<std::shared_mutex> while_running();
  // As that, for a change through the API, which a worker refuses.
  std::shared_lock<std::shared_mutex> while_changing();
  void observe(std::vector<Verdict>& verdicts);
  void observe_until(const std::stop_token& stop);

  const bool worker_;
  CameraStore& store_;
  EventLog& log_;
  FrameFeed feed_;
  EvidenceStore evidence_;
  ViewStore views_;

  std::atomic<bool> stopping_ = false;
  std::shared_mutex engine_mutex_;  // shared by every call, and taken before any other lock
  Stations stations_;
  Dispatcher dispatcher_;
  CameraRegistry registry_;
  // These call back from their own threads.
  ThumbnailCache thumbnails_{*this};
  std::optional<EvidenceRecorder> recorder_;
  std::jthread observer_;
};

}  // namespace ocelli

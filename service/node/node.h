#pragma once

#include <functional>
#include <memory>
#include <shared_mutex>
#include <thread>

#include "pipeline/capacity/capacity.h"
#include "service/api/backend.h"
#include "service/api/frame_feed.h"
#include "service/metrics/device_histograms.h"
#include "service/node/camera_registry.h"
#include "service/store/event_log.h"

namespace ocelli {

struct NodeOptions {
  EngineOptions engine;
  CapacityOptions capacity;
  std::filesystem::path media_root;
  std::optional<std::vector<v1::Camera>> listed;  // by the configuration file, if there is one
  std::function<void(const Error&)> on_failure;   // of the device; called once, on the engine's thread
};

// The backend of one process: its cameras, on its device.
class Node final : public Backend, private EngineListener {
 public:
  // Calibrates the device, which takes seconds unless that is cached, and starts the cameras. All that it is
  // given must outlive it.
  Node(Device& device, CameraStore& store, EventLog& log, const NodeOptions& options);
  ~Node() override;

  // Stops the cameras, and logs the ends of their open events. From then on, calls throw `unavailable`, but
  // the event log can still be read.
  void stop();

  const DeviceHistograms& histograms() const { return histograms_; }

  v1::Camera camera(const std::string& id) override;
  CameraPage cameras(const std::string& after_id, int limit) override;
  v1::Camera create(const v1::Camera& camera, Change change) override;
  v1::Camera update(const std::string& id, const std::string& etag, const CameraEdit& edit,
                    Change change) override;
  void remove(const std::string& id, const std::string& etag, Change change) override;
  FrameReport snapshot(const std::string& id, PictureRequest pictures) override;
  v1::FindDuplicateCamerasResponse duplicates(double min_correlation) override;
  std::vector<v1::Device> devices() override;
  v1::Capacity capacity(const std::string& device_id, const Workload& wanted) override;
  EventLog& events() override { return log_; }
  FrameFeed& frames() override { return feed_; }

 private:
  void on_event(const Event& event) override;
  void on_frame(const std::string& camera, const FrameReport& report) override;
  void on_batch(int frames, const BatchTimings& timings) override;
  void on_failure(const Error& error) override;

  // Keeps the engine alive, or throws if it has stopped.
  std::shared_lock<std::shared_mutex> while_running();
  void observe_until(const std::stop_token& stop);

  Device& device_;
  EventLog& log_;
  std::function<void(const Error&)> on_failure_;
  FrameFeed feed_;
  DeviceHistograms histograms_;
  CapacityEstimator estimator_;

  std::atomic<bool> stopping_ = false;
  std::shared_mutex engine_mutex_;  // shared by every call, and taken before any other lock
  std::unique_ptr<Engine> engine_;
  CameraRegistry registry_;
  std::jthread observer_;
};

}  // namespace ocelli

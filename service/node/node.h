#pragma once

#include <optional>
#include <span>

#include "pipeline/base/periodic_task.h"
#include "service/model/backend.h"
#include "service/node/camera_editor.h"
#include "service/node/heap.h"
#include "service/node/node_options.h"
#include "service/outputs/evidence/recorder.h"
#include "service/outputs/frame_feed.h"
#include "service/outputs/thumbnail_cache.h"
#include "service/store/event_log.h"

namespace ocelli {

class Scrape;

// The backend of one process: its devices, its cameras, and what keeps both up to date. Any thread may call
// it, but only its owner stop().
class Node final : public Backend {
 public:
  // Calibrates the devices, which takes seconds unless that is cached, and starts the cameras. All that it is
  // given must outlive it.
  Node(std::span<const ChosenDevice> devices, CameraStore& store, EventLog& log, const NodeOptions& options);
  ~Node() override { stop(); }

  // Stops the cameras, and logs the ends of their open events. From then on, calls throw `unavailable`, but
  // the event log can still be read.
  void stop();

  CameraReader& reader() { return manager_; }
  CameraEditor& editor() { return editor_; }
  ViewStore& views() { return views_; }
  // Of its first device.
  Machine machine();
  void add_histograms(Scrape& scrape) const;

  v1::Camera camera(const std::string& id) override { return manager_.camera(id); }
  CameraPage cameras(const std::string& after_id, int limit) override;
  v1::Camera create(const v1::Camera& camera, Change change) override;
  v1::Camera update(const std::string& id, const std::string& etag, const CameraEdit& edit,
                    Change change) override;
  v1::Camera move(const std::string& id, const std::string& device, Change change) override;
  void remove(const std::string& id, const std::string& etag, Change change) override;
  FrameReport snapshot(const std::string& id, PictureRequest pictures) override;
  Activity activity(const std::string& id) override;
  void accept_view(const std::string& id) override;
  v1::FindDuplicateCamerasResponse duplicates(double min_correlation) override;
  std::vector<v1::Device> devices() override;
  v1::Capacity capacity(const std::string& device_id, const Workload& wanted) override;
  std::string resolve_device(const std::string& device) override;
  v1::DrainDeviceResponse drain(const std::string& device_id) override { return editor_.drain(device_id); }
  void undrain(const std::string& device_id) override { editor_.undrain(device_id); }
  std::vector<PastPrivacy> privacy(const std::string& id) override;
  EventLog& events() override { return log_; }
  FrameFeed& frames() override { return feed_; }
  ThumbnailCache& thumbnails() override { return thumbnails_; }
  EvidenceStore& evidence() override { return evidence_; }

 private:
  void control();
  void save();

  CameraStore& store_;
  EventLog& log_;
  FrameFeed feed_;
  EvidenceStore evidence_;
  ViewStore views_;
  DeviceContexts devices_;
  CameraManager manager_;
  CameraEditor editor_;
  ThumbnailCache thumbnails_{manager_};

  std::vector<Verdict> verdicts_;  // the devices' latest; only for `control_`, like the next
  HeapTrimmer heap_;
  // Until stop(). Saving has a thread apart, so that a slow disk does not hold up placement.
  std::optional<EvidenceRecorder> recorder_;
  std::optional<PeriodicTask> control_;
  std::optional<PeriodicTask> saving_;
};

}  // namespace ocelli

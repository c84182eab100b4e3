#pragma once

#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "pipeline/resources/fleet/plan.h"
#include "service/fleet/crash_search.h"
#include "service/fleet/fleet_view.h"

namespace ocelli::fleet {

// A camera that was found to crash workers, and does not have the annotation yet.
struct Quarantine {
  FleetView::Camera camera;
  std::string why;
};

// The fleet at one moment, and what is to be done about it. Its plan refers to its workers, and to classes of
// its WorkerMonitor that last until the next snapshot.
struct FleetSnapshot {
  std::vector<FleetView::Camera> resources;  // in order of id; the plan counts cameras as these
  std::vector<FleetCamera> cameras;
  std::vector<FleetWorker> workers;  // in the order of their pods: worker-9, then worker-10
  std::optional<FleetPlan> plan;
  std::vector<Quarantine> quarantines;

  // Each gives -1 if there is none.
  int camera_index(const std::string& id) const;
  int worker_index(const std::string& name) const;
};

// A status for the controller to write.
struct StatusUpdate {
  FleetView::Camera camera;  // as it was read
  CameraStanding status;
  std::optional<Refusal> refusal;  // by the worker that it leaves
};

// Gives the camera to `worker`, or if that is empty to none.
StatusUpdate update_for(FleetView::Camera camera, const std::string& worker, const std::string& reason = {});
// Those that carry out its plan, the most urgent first.
std::vector<StatusUpdate> updates_of(const FleetSnapshot& snapshot);

// Puts what the view shows into placement's terms, with what the view cannot show: writes that are on their
// way, and each camera's recent past. It reads no clock. One thread at a time.
class WorkerMonitor {
 public:
  // For how long a camera that does not connect counts as part of a wave.
  static constexpr Seconds wave_patience{5};
  // For how long a write without an answer is taken to have worked.
  static constexpr Seconds doubt{5};
  // After which a worker that parked a camera may be asked again, whatever it runs.
  static constexpr Seconds refusal_life{3600};

  explicit WorkerMonitor(const StreamInfo& assumed) : assumed_(assumed) {}

  std::unique_ptr<FleetSnapshot> snapshot(std::vector<FleetView::Camera> cameras, const WorkerList& listed,
                                          Instant now);

  // Only the leader looks for cameras that crash workers, as only it knows why cameras start when they do.
  void set_leading(bool leading);
  std::uint64_t worker_crashes() const { return search_.crashes(); }

  // `version` is the camera's new one, and empty if no answer came.
  void wrote(const StatusUpdate& update, const std::string& version, Instant now);

  std::shared_ptr<const CameraClass> class_of(const CameraResource& resource);

 private:
  struct Written {
    FleetView::Camera camera;
    std::vector<std::string> replaced;  // versions; the view is behind while it shows one of them
    std::optional<Instant> doubted_since;
  };
  struct CameraHistory {
    FleetView::Camera shown;  // by the view, at the latest snapshot
    FleetView::Camera costed;
    std::shared_ptr<const CameraClass> kind;
    std::unique_ptr<Written> written;
    std::optional<Instant> assigned;
    std::vector<Refusal> refusals;
    std::string withheld;        // why it is given no worker, if it is not
    std::uint64_t snapshot = 0;  // the latest that saw it
  };
  struct CostedWorker {
    std::shared_ptr<const WorkerRecord> record;
    std::shared_ptr<WorkerCosts> costs;
  };

  std::vector<FleetWorker> workers_of(const WorkerList& listed);
  FleetView::Camera recall(const FleetView::Camera& shown, CameraHistory& history, Instant now);
  void isolate(const FleetView::Camera& resource, FleetSnapshot& snapshot, FleetCamera& camera);

  StreamInfo assumed_;
  CameraClasses classes_;
  CrashSearch search_;
  bool leading_ = false;
  std::unordered_map<std::string, CameraHistory> cameras_;
  std::unordered_map<std::string, CostedWorker> workers_;
  std::uint64_t snapshots_ = 0;
};

}  // namespace ocelli::fleet

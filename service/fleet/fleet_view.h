#pragma once

#include <chrono>
#include <climits>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "service/fleet/camera_resource.h"
#include "service/fleet/worker_record.h"

namespace ocelli::fleet {

struct SeenWorker {
  std::shared_ptr<const WorkerRecord> record;
  // Not stopped, and its Lease changed within its duration, by our own clock. Time during which we could not
  // see Kubernetes does not count, and every worker gets a whole duration after it.
  bool alive = true;
  bool late = false;     // alive, but it has missed renewals
  bool readable = true;  // otherwise its record has only a name
  std::string version;   // of its Lease
  Seconds silence{};     // for how long that has not changed
};

// The workers at one moment.
struct WorkerList {
  std::vector<SeenWorker> workers;   // in order of name
  std::vector<std::string> awaited;  // have cameras and no Lease, and are not yet taken for dead
  bool settling = false;             // as in Liveness
};

// Every controller's copy of the fleet's Cameras and Leases. Any thread may call it.
class FleetView {
 public:
  using Camera = std::shared_ptr<const CameraResource>;

  explicit FleetView(kube::Client& client);
  ~FleetView();

  // Whether it has been whole once. Until then the rest is empty or partial.
  bool filled() const;
  // Why it may be stale. Empty while it is current.
  std::string problem() const;

  // Null if there is none.
  Camera camera(const std::string& id) const;
  // In order of id.
  std::vector<Camera> cameras(const std::string& after_id = {}, int limit = INT_MAX) const;
  int camera_count() const;
  // In order of name.
  std::vector<SeenWorker> workers() const;
  // A worker that is not in it, and is named by a camera that was read before, is dead.
  WorkerList worker_list() const;

  // Returns a number that rises with every change but a mere renewal, once it is above `seen` or `limit` has
  // passed.
  std::uint64_t wait_for_change(std::uint64_t seen, std::chrono::milliseconds limit) const;

 private:
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace ocelli::fleet

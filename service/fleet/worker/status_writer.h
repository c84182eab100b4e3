#pragma once

#include <map>
#include <string>

#include "service/fleet/worker/reconciler.h"
#include "service/fleet/worker/status_damper.h"

namespace ocelli::fleet {

// Writes the status of a worker's Cameras as it changes, on a thread of its own. Every write carries the
// version that named this worker, so it fails for a camera that has moved since. Any thread may call it.
class StatusWriter {
 public:
  StatusWriter(kube::Client& client, Node& node, const Reconciler& reconciler);

  void stop() { rounds_.stop(); }

 private:
  struct Written {
    StatusDamper damper;
    std::string spent_version;  // a later one is on its way to the reconciler
  };

  std::optional<CameraStanding> standing_of(const Assignment& assignment);
  void write(const Assignment& assignment, Written& written);
  void write_all(const std::stop_token& stop);

  kube::Client& client_;
  Node& node_;
  const Reconciler& reconciler_;
  std::map<std::string, Written> written_;  // by uid; only for `rounds_`
  PeriodicTask rounds_;
};

}  // namespace ocelli::fleet

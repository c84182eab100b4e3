#pragma once

#include <map>
#include <string>

#include "service/fleet/worker/crew.h"
#include "service/fleet/worker/status_damper.h"

namespace ocelli::fleet {

// Writes the status of a worker's Cameras as it changes, on a thread of its own. Every write carries the
// version that named this worker, so it fails for a camera that has moved since. Any thread may call it.
class Reporter {
 public:
  Reporter(kube::Client& client, Node& node, const Crew& crew);

  void stop() { rounds_.stop(); }

 private:
  struct Track {
    StatusDamper damper;
    std::string spent_version;  // a later one is on its way to the crew
  };

  std::optional<CameraStanding> standing_of(const Assignment& assignment);
  void report(const Assignment& assignment, Track& track);
  void report_all(const std::stop_token& stop);

  kube::Client& client_;
  Node& node_;
  const Crew& crew_;
  std::map<std::string, Track> tracks_;  // by uid; only for `rounds_`
  PeriodicTask rounds_;
};

}  // namespace ocelli::fleet

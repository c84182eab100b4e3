#pragma once

#include <map>
#include <memory>
#include <string>

#include "service/fleet/worker/reconciler.h"

namespace ocelli {
class ViewMemory;
}

namespace ocelli::fleet {

// Keeps each camera's proper view in a CameraView resource, and gives a camera that arrives the one that its
// last worker left there. So tampering is still found after a move, also from a worker that has died. It has
// a thread of its own, and no camera waits for it. Any thread may call it.
class ViewReplicator {
 public:
  ViewReplicator(kube::Client& client, Node& node, const Reconciler& reconciler);

  void stop() { rounds_.stop(); }

 private:
  struct Replica {
    std::shared_ptr<const CameraResource> camera;
    std::string source;  // the URI that runs, without its secrets
    std::shared_ptr<ViewMemory> memory;
    bool read = false;    // nothing is written before, or a cover would be stored as the proper view
    std::string version;  // of the resource; empty if there is none
    std::string stored;   // the view in it, encoded; empty if it has none of this source
    int revision = 0;     // of `memory`, when it was last compared with that
    Instant due;          // for the next comparison
  };

  void follow_cameras();
  void read(Replica& replica);
  void write_if_changed(Replica& replica);
  void replicate(const std::stop_token& stop);

  kube::Client& client_;
  Node& node_;
  const Reconciler& reconciler_;
  std::map<std::string, Replica> replicas_;  // by uid; only for `rounds_`
  PeriodicTask rounds_;
};

}  // namespace ocelli::fleet

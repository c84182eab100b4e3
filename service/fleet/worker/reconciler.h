#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "service/fleet/kube/mirror.h"
#include "service/fleet/worker/passwords.h"

namespace ocelli {
class Node;
}

namespace ocelli::fleet {

// A Camera of this worker's, and what became of it.
struct Assignment {
  std::shared_ptr<const CameraResource> resource;
  bool settled = false;  // this version of its spec has been tried
  bool running = false;  // the node has it, perhaps on an earlier spec
  std::string refusal;   // why the node does not have this spec
};

// Makes the node run exactly the Cameras that are assigned to one worker. The thread that changes the node
// never waits for Kubernetes, and without word from Kubernetes it changes nothing. Any thread may call it.
class Reconciler {
 public:
  Reconciler(kube::Client& client, Node& node, const std::string& worker);
  ~Reconciler() { stop(); }

  // As of the latest round of changes.
  std::vector<Assignment> assignments() const;
  // Gives up every camera and takes no more. It does not wait.
  void give_up_all();
  // Leaves the node as it is from now on. It does not wait.
  void stop();

 private:
  using Resource = std::shared_ptr<const CameraResource>;
  struct Tracked : Assignment {
    Instant changed;  // when its spec did
    Instant tried;
    std::optional<std::string> password;  // as last tried
    v1::Camera last_good;                 // the latest spec that the node took
  };

  kube::MirrorListener listener();
  void reconcile(const std::stop_token& stop);
  void reconcile_camera(Tracked& tracked, Instant now);
  Seconds password_lifetime(const Tracked& tracked, Instant now);
  void apply(Tracked& tracked, const std::string& password);
  void refuse(Tracked& tracked, const std::string& reason);
  void impose_privacy(Tracked& tracked);

  Node& node_;
  std::map<std::string, Tracked> tracked_;  // only for `rounds_`

  mutable std::mutex mutex_;  // for the next three
  std::map<std::string, Resource> wanted_;
  std::vector<Assignment> assignments_;
  bool given_up_ = false;

  Passwords passwords_;  // wakes `rounds_` until stop(), and only once a round has asked for one
  PeriodicTask rounds_;
  kube::Mirror mirror_;
};

}  // namespace ocelli::fleet

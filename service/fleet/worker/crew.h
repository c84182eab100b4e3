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
class Crew {
 public:
  Crew(kube::Client& client, Node& node, const std::string& worker);
  ~Crew();

  // As of the latest round of changes.
  std::vector<Assignment> assignments() const;
  // Gives up every camera and takes no more. It does not wait.
  void dismiss();
  // Leaves the node as it is from now on. It does not wait.
  void stop();

 private:
  using Resource = std::shared_ptr<const CameraResource>;
  struct Member : Assignment {
    Instant changed;  // when its spec did
    Instant tried;
    std::optional<std::string> password;  // as last tried
    v1::Camera last_good;                 // the latest spec that the node took
  };

  kube::MirrorListener listener();
  void reconcile(const std::stop_token& stop);
  void tend(Member& member, Instant now);
  Seconds password_lifetime(const Member& member, Instant now);
  void apply(Member& member, const std::string& password);
  void refuse(Member& member, const std::string& reason);
  void impose_privacy(Member& member);

  Node& node_;
  std::map<std::string, Member> members_;  // only for `rounds_`

  mutable std::mutex mutex_;  // for the next three, and for setting `rounds_`
  std::map<std::string, Resource> wanted_;
  std::vector<Assignment> assignments_;
  bool dismissed_ = false;

  // These two wake each other.
  std::unique_ptr<PeriodicTask> rounds_;
  Passwords passwords_;
  std::optional<kube::Mirror> mirror_;
};

}  // namespace ocelli::fleet

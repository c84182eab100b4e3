#pragma once

#include <chrono>
#include <memory>
#include <string>

#include "service/fleet/kube/client.h"

namespace ocelli::kube {

struct ElectionOptions {
  std::string lease;
  std::string identity;
  std::chrono::seconds duration{15};
  Seconds interval{2};  // between attempts to take or renew it
  Clock now = since_boot;
};

// Competes for one Lease, by the rules of Kubernetes' own controllers, and gives it up when destroyed. Clocks
// of other machines are never compared with ours. Any thread may call it.
class Election {
 public:
  Election(Client& client, ElectionOptions options);
  ~Election();

  // False well before another could take over, also if this process was suspended meanwhile.
  bool leading() const;
  // As last seen. Empty while there is none.
  std::string leader() const;
  // Begins to give up the Lease, for good, and does not wait.
  void resign();

 private:
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace ocelli::kube

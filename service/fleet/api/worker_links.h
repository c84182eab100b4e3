#pragma once

#include <memory>
#include <string>

#include "service/fleet/api/workers.h"
#include "service/transport/grpc/client_security.h"

namespace ocelli::fleet {

class FleetView;

struct WorkerSecurity {
  ClientSecurity client;
  std::string server_name;  // that workers' certificates hold; empty for the host that each advertises
};

// The view's workers, over one gRPC connection each. Its own thread connects new ones, and tries
// those that do not answer again, with the credentials read anew. Any thread may call it.
class WorkerLinks final : public Workers {
 public:
  // Throws, naming the file, if the credentials cannot be used.
  WorkerLinks(const FleetView& view, WorkerSecurity security);
  ~WorkerLinks() override;

  Roster roster() override;
  std::unique_ptr<Calls> calls() override;

 private:
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace ocelli::fleet

#pragma once

#include <memory>
#include <mutex>
#include <string>

#include "pipeline/base/periodic_task.h"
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

  Roster roster() override;
  std::unique_ptr<Calls> calls() override;

 private:
  struct Link {
    std::string run;
    std::string address;
    bool alive = true;
    bool gone = false;  // it has stopped, or its address is another's now
    bool answers = true;
    std::shared_ptr<const Channel> channel;  // opened by the first probe or call
  };

  static void give_up(const std::string& worker, Link& link, const std::string& why);
  std::shared_ptr<const Channel> channel(const std::string& worker);
  Error to_error(const std::string& worker, const Channel& used, const grpc::Status& status);
  std::map<std::string, std::string> unconnected();
  void welcome(const std::string& worker, const std::string& address, std::shared_ptr<const Channel> fresh);
  void probe(const std::stop_token& stop);

  const FleetView& view_;
  const WorkerSecurity security_;
  std::mutex mutex_;  // guards the links, and is taken before the view's
  std::map<std::string, Link> links_;
  std::optional<PeriodicTask> prober_;
};

}  // namespace ocelli::fleet

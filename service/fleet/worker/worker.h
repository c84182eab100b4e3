#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "ocelli/v1/config.pb.h"
#include "service/fleet/worker/lease_holder.h"
#include "service/fleet/worker/status_writer.h"
#include "service/fleet/worker/view_replicator.h"
#include "service/model/address.h"
#include "service/outputs/sinks/sink_options.h"

namespace ocelli::fleet {

// As on the command line. Empty takes the default.
struct WorkerFlags {
  bool enabled = false;
  std::string name;
  std::string node;
  std::string advertise;
  std::string account;
  double drain_seconds = 60;
};

struct WorkerOptions {
  std::string name;
  std::string node;
  std::string address;  // empty for the one on which gRPC listens
  Seconds drain_timeout;
  std::shared_ptr<kube::Client> client;
};

// Gives a configuration a worker's defaults. Throws InvalidSetting if it lists cameras.
void fit_to_worker(v1::Config& config);

// `grpc` is where the service is to listen. It sends nothing. Throws, naming what is wrong or missing.
WorkerOptions to_worker_options(const WorkerFlags& flags, const Address& grpc);

SinkFleet sink_fleet(const WorkerOptions& options);

void require_one_device(std::size_t devices);

// A node's part in a fleet: it holds a Lease, runs the Cameras assigned to it, and reports on them. The node
// must outlive it. Any thread may call it.
class Worker {
 public:
  // `listening` is the address of its gRPC API. `joined` is called once, on another thread, when its Lease
  // has first been published.
  Worker(WorkerOptions options, const std::string& listening, Node& node, std::function<void()> joined);

  // Asks for its cameras to be moved, and analyses each until it has been, or the time is up. Then waits for
  // controllers to read the last events, and within the same time for the sinks to take those that are
  // `undelivered`. Returns at once when `interrupted` says so.
  void drain(const std::function<bool()>& interrupted, const std::function<std::int64_t()>& undelivered);
  // Begins to mark its Lease stopped. Only the destructor waits for that, and this does not call the node.
  void leave();

 private:
  const WorkerOptions options_;
  LeaseHolder lease_;
  Reconciler reconciler_;
  StatusWriter status_;
  ViewReplicator views_;
};

}  // namespace ocelli::fleet

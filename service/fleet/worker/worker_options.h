#pragma once

#include <memory>
#include <string>

#include "vision/time.h"

namespace ocelli {
struct Address;
struct SinkFleet;
namespace v1 {
class Config;
}
}  // namespace ocelli

namespace ocelli::kube {
class Client;
}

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
  std::shared_ptr<kube::Client> client;
  std::string name;
  std::string node;
  std::string address;  // empty for the one on which gRPC listens
  Seconds drain_timeout;
};

// Gives a configuration a worker's defaults. Throws InvalidSetting if it lists cameras.
void fit_to_worker(v1::Config& config);

// `grpc` is where the service is to listen. It sends nothing. Throws, naming what is wrong or missing.
WorkerOptions to_worker_options(const WorkerFlags& flags, const Address& grpc);

SinkFleet sink_fleet(const WorkerOptions& options);

void require_one_device(std::size_t devices);

}  // namespace ocelli::fleet

#pragma once

#include "service/cli/listener.h"
#include "service/fleet/worker/worker_options.h"

namespace ocelli::cli {

struct ServeFlags : ListenerFlags {
  std::string config;
  std::string device;
  std::optional<int> gpu;
  std::string state;
  std::string admin_token_file;
  std::string media_root;
  std::string secrets;
  bool no_admission = false;
  bool no_shedding = false;
  bool check = false;
  fleet::WorkerFlags worker;
};

void serve(const ServeFlags& flags, const Output& output, const DeviceOpener& open_device);

}  // namespace ocelli::cli

#pragma once

#include <functional>
#include <string>

#include "service/config/serve_options.h"
#include "service/fleet/worker/worker_options.h"

namespace ocelli {
class CameraEditor;
}

namespace ocelli::cli {

class Listener;

// Called on the thread that runs the service.
struct ServiceHooks {
  std::function<void(const Listener&, const std::string& device)> on_ready;
  std::function<void(CameraEditor&)> on_hangup;
};

// The one place that wires the service together. It runs until a stop is asked for, and throws if that is
// because a device failed.
void run_service(ServeOptions options, const fleet::WorkerFlags& worker_flags,
                 const DeviceOpener& open_device, const ServiceHooks& hooks);

}  // namespace ocelli::cli

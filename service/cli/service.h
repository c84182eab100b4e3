#pragma once

#include <functional>

#include "service/cli/command.h"
#include "service/config/serve_options.h"
#include "service/fleet/worker/worker.h"

namespace ocelli {
class CameraEditor;
}

namespace ocelli::cli {

// The one place that wires the service together. It runs until a stop is asked for, and throws if that is
// because a device failed. With hardware decoders it ends the process instead of returning. `on_hangup` is
// called on the same thread.
void run_service(ServeOptions options, const fleet::WorkerFlags& worker_flags,
                 const DeviceOpener& open_device, const Output& output,
                 const std::function<void(CameraEditor&)>& on_hangup);

}  // namespace ocelli::cli

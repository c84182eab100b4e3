#pragma once

#include <memory>

#include "service/outputs/sinks/receiver.h"
#include "service/outputs/sinks/sink_options.h"

namespace ocelli {

class Backend;

// Publishes notices, and keeps what the broker retains equal to the backend's cameras.
std::unique_ptr<Receiver> open_mqtt(const MqttOptions& options, Backend& backend);

}  // namespace ocelli

#pragma once

#include <memory>

#include "service/sinks/receiver.h"
#include "service/sinks/sink_options.h"

namespace ocelli {

class Backend;

// Publishes notices, and keeps what the broker retains equal to the backend's cameras.
std::unique_ptr<Receiver> open_mqtt(const MqttOptions& options, Backend& backend);

}  // namespace ocelli

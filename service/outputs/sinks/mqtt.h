#pragma once

#include <memory>

#include "service/outputs/sinks/receiver.h"
#include "service/outputs/sinks/sink_options.h"

namespace ocelli {

class CameraReader;
class Store;

// Publishes notices, and keeps what the broker retains equal to the cameras.
std::unique_ptr<Receiver> open_mqtt(const MqttOptions& options, CameraReader& cameras, Store& store);

}  // namespace ocelli

#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "pipeline/capture/network_policy.h"
#include "vision/time.h"

namespace ocelli {

class CameraReader;
class Receiver;
class Store;
namespace v1 {
class ArmCamerasRequest;
class Event;
}

// What every sink has.
struct DeliveryOptions {
  std::string id;
  std::vector<std::string> cameras;  // empty takes all, as with types
  std::vector<int> types;
  Seconds timeout{10};
  Seconds max_retry{30};
  std::shared_ptr<const NetworkPolicy> networks;  // null allows any
  // For how long a notice may keep failing in a way that could be its own fault, before it is set aside.
  Seconds doubt{30};
  Seconds first_round{60};  // until what is set aside is offered again; it doubles up to an hour
};

// What a worker of a fleet tells its sinks. All is empty on a single machine. Any thread may call these.
struct SinkFleet {
  std::string worker;
  std::function<bool(const std::string& camera)> moved;  // whether one that has left is another worker's
  std::function<void(v1::Event&)> amend;                 // is given each event before it is sent
  // Carries out a broker's command for cameras of this worker, whose own API refuses to. It throws if it fails.
  std::function<void(const v1::ArmCamerasRequest&)> arm;
};

// What a receiver may use of the service. It outlives the receiver.
struct ReceiverContext {
  CameraReader& cameras;
  Store& store;
  SinkFleet fleet;
};

using OpenReceiver = std::function<std::unique_ptr<Receiver>(const ReceiverContext&)>;

// One sink of a configuration, checked.
struct SinkOptions {
  std::string kind;
  DeliveryOptions delivery;
  OpenReceiver open;
};

}  // namespace ocelli

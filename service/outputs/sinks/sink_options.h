#pragma once

#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "pipeline/capture/network_policy.h"
#include "vision/object_class.h"
#include "vision/time.h"

namespace ocelli {

class CameraReader;
class EventLog;
class EvidenceCatalog;
class LinkSigner;
class Receiver;
class Store;
namespace v1 {
class ArmCamerasRequest;
class Event;
}  // namespace v1

using WantedLabels = std::map<std::string, std::string>;

// What every sink has.
struct DeliveryOptions {
  std::string id;
  std::vector<std::string> cameras;  // empty takes all, as with types
  std::vector<int> types;
  std::set<std::string> zones;  // with either of these, only their events are taken
  std::set<std::string> lines;
  std::vector<ObjectClass> classes;
  WantedLabels labels;
  bool links = true;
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
  // Carries out a broker's command for cameras of this worker, whose own API refuses to. It throws if it
  // fails.
  std::function<void(const v1::ArmCamerasRequest&)> arm;
};

// What a receiver may use of the service. All that it refers to outlives the receiver.
struct ReceiverContext {
  CameraReader& cameras;
  Store& store;
  const EvidenceCatalog& evidence;
  LinkSigner& links;
  SinkFleet fleet;
  bool links_lead_to_fleet = false;  // to its controllers, and not to this service's own port
  std::string service_name;
  // An event's JPEG, under its privacy areas. Any thread may call these two, which throw if they fail.
  std::function<std::string(const std::string& event_id)> picture;
  std::function<void(const v1::ArmCamerasRequest&)> arm;
};

using OpenReceiver = std::function<std::unique_ptr<Receiver>(const ReceiverContext&)>;

// One sink of a configuration, checked.
struct SinkOptions {
  std::string kind;
  DeliveryOptions delivery;
  OpenReceiver open;
};

}  // namespace ocelli

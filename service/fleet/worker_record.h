#pragma once

#include <chrono>
#include <map>
#include <string>

#include "pipeline/resources/machine.h"
#include "service/fleet/kube/client.h"

namespace ocelli::fleet {

// The label selector of workers' Leases.
inline constexpr const char* worker_leases = "ocelli.io/role=worker";

// What a worker publishes in its Lease.
struct WorkerRecord {
  std::string name;     // its pod's
  std::string run;      // differs at every start
  std::string address;  // of its gRPC API, as HOST:PORT
  std::string node;
  std::map<std::string, std::string> node_labels;
  Machine machine;        // its one device, as measured
  bool draining = false;  // it takes no cameras, and gives up those that it has
  bool stopped = false;   // it has ended, so nobody need wait for its Lease to run out
  bool failed = false;    // it has ended without being asked to, as when its device failed
  std::chrono::seconds duration{15};
};

std::string lease_name(const std::string& worker);
// Empty unless lease_name() gives that name.
std::string worker_of_lease(const std::string& lease);
// The whole object, renewed now.
kube::Json to_lease(const WorkerRecord& worker);
// Throws `damaged`. Fields that a later version added are ignored, and costs that an earlier one did not
// measure take their defaults.
WorkerRecord read_worker(const kube::Json& lease);
// Equal for two versions of a Lease if the later is a mere renewal.
std::string published_text(const kube::Json& lease);

}  // namespace ocelli::fleet

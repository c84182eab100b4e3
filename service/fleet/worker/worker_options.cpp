#include "service/fleet/worker/worker_options.h"

#include <algorithm>
#include <cstdlib>

#include "ocelli/v1/config.pb.h"
#include "service/fleet/api/positions.h"
#include "service/fleet/camera_resource.h"
#include "service/fleet/kube/json_fields.h"
#include "service/model/address.h"
#include "service/model/text.h"
#include "service/outputs/sinks/sink_options.h"
#include "vision/settings.h"

namespace ocelli::fleet {
namespace {

// It goes into a Lease's name, a field selector and an MQTT topic.
constexpr std::size_t max_name_bytes = 200;
// Every subscriber of every controller is one here.
constexpr int usual_subscribers = 1024;

std::string or_variable(const std::string& given, const char* name) {
  const char* const value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): nothing sets it
  return given.empty() && value != nullptr ? value : given;
}

std::string name_of(const WorkerFlags& flags) {
  std::string name = or_variable(flags.name, "POD_NAME");
  if (name.empty()) throw Error(ErrorCode::invalid_argument, "--worker needs --worker-name, or POD_NAME");
  const auto plain = [](char c) { return (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9'); };
  if (name.size() > max_name_bytes || !plain(name.front()) || !plain(name.back()) ||
      !std::ranges::all_of(name, [&](char c) { return plain(c) || c == '-' || c == '.'; })) {
    throw Error(
        ErrorCode::invalid_argument,
        "a worker is named as a pod is, in small letters, digits, '-' and '.', unlike " + quote(name));
  }
  return name;
}

bool wildcard(const Address& address) {
  return address.host == "0.0.0.0" || address.host == "::";
}

std::string address_of(std::string advertise, const Address& grpc) {
  if (advertise.empty() && !wildcard(grpc)) return {};
  // A pod's IPv6 address comes without brackets.
  if (std::ranges::count(advertise, ':') > 1 && !advertise.starts_with('['))
    advertise = '[' + advertise.insert(advertise.rfind(':'), "]");
  const Address address = advertise.empty() ? grpc : Address::parse(advertise, "--advertise");
  if (wildcard(address) || address.port == 0)
    throw Error(ErrorCode::invalid_argument,
                "--advertise must give the HOST:PORT at which controllers reach gRPC");
  return address.text();
}

// In doubt it has, since to clear another worker's topics does more harm than to leave one's own.
bool has_moved(kube::Client& client, const std::string& camera, const std::string& worker) {
  try {
    const std::string holder = kube::text_in(client.get(camera_kind, camera), "status", "worker");
    return !holder.empty() && holder != worker;
  } catch (const Error& error) {
    return error.code() != ErrorCode::not_found;
  }
}

}  // namespace

void fit_to_worker(v1::Config& config) {
  if (!config.cameras().empty())
    throw InvalidSetting("cameras", "cannot be listed for a worker; make Camera resources of them");
  if (!config.has_max_subscribers()) config.set_max_subscribers(usual_subscribers);
}

void require_one_device(std::size_t devices) {
  if (devices == 1) return;
  throw Error(ErrorCode::invalid_argument, "a worker has exactly one device, not " + std::to_string(devices) +
                                               "; choose one with --device, and run a worker for each");
}

WorkerOptions to_worker_options(const WorkerFlags& flags, const Address& grpc) {
  WorkerOptions options{.name = name_of(flags),
                        .node = or_variable(flags.node, "NODE_NAME"),
                        .address = address_of(flags.advertise, grpc),
                        .drain_timeout = Seconds(flags.drain_seconds)};
  options.client = std::make_shared<kube::Client>(
      kube::Cluster::of_pod(flags.account.empty() ? kube::pod_account_folder : flags.account));
  return options;
}

SinkFleet sink_fleet(const WorkerOptions& options) {
  return {
      .worker = options.name,
      .moved =
          [options](const std::string& camera) { return has_moved(*options.client, camera, options.name); },
      .amend = [name = options.name](v1::Event& event) { make_fleet_event(name, event); }};
}

}  // namespace ocelli::fleet

#include "service/fleet/worker/worker.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <cstdlib>
#include <random>

#include "service/fleet/api/positions.h"
#include "service/fleet/camera_arming.h"
#include "service/fleet/kube/json_fields.h"
#include "service/model/text.h"
#include "service/node/node.h"
#include "vision/settings.h"

namespace ocelli::fleet {
namespace {

constexpr Seconds linger{2};
constexpr Seconds drain_poll{0.05};

WorkerRecord record_of(const WorkerOptions& options, const std::string& listening, Node& node) {
  std::random_device random;
  return {.name = options.name,
          .run = fmt::format("{:08x}{:08x}", random(), random()),
          .address = options.address.empty() ? listening : options.address,
          .node = options.node,
          .machine = node.machine()};
}

// It goes into a Lease's name, a field selector and an MQTT topic.
constexpr std::size_t max_name_bytes = 200;
// Every subscriber of every controller is one here.
constexpr int usual_subscribers = 1024;

// Not the parser's job: it would take the variable for the flag, and so demand --worker in every pod.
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

Worker::Worker(WorkerOptions options, const std::string& listening, Node& node, std::function<void()> joined)
    : options_(std::move(options)),
      lease_(
          *options_.client, record_of(options_, listening, node), [&node] { return node.machine(); },
          std::move(joined)),
      reconciler_(*options_.client, node, options_.name),
      status_(*options_.client, node, reconciler_),
      views_(*options_.client, node, reconciler_) {}

void Worker::drain(const std::function<bool()>& interrupted,
                   const std::function<std::int64_t()>& undelivered) {
  spdlog::info("draining, for up to {:g} s; another signal stops at once", options_.drain_timeout.count());
  lease_.mark_draining();
  const Instant start = Instant::clock::now();
  // A camera may still arrive from a controller that has not yet seen the Lease.
  for (Instant busy = start; !interrupted(); std::this_thread::sleep_for(drain_poll)) {
    const Instant now = Instant::clock::now();
    const auto left = reconciler_.assignments().size();
    if (left > 0) busy = now;
    const bool late = now - start >= options_.drain_timeout;
    if (now - busy >= linger) {
      // A worker that is scaled away never returns to send them.
      const std::int64_t waiting = undelivered();
      if (waiting > 0 && !late) continue;
      if (waiting > 0) spdlog::warn("events that stay undelivered until this worker returns: {}", waiting);
      return;
    }
    if (left > 0 && late) {
      spdlog::warn("cameras that were not moved in time: {}", left);
      reconciler_.give_up_all();
    }
  }
}

void Worker::leave() {
  status_.stop();
  views_.stop();
  reconciler_.stop();
  lease_.mark_stopped();
}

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
  return {.name = name_of(flags),
          .node = or_variable(flags.node, "NODE_NAME"),
          .address = address_of(flags.advertise, grpc),
          .drain_timeout = Seconds(flags.drain_seconds),
          .client = std::make_shared<kube::Client>(kube::Cluster::of_pod(flags.account))};
}

SinkFleet sink_fleet(const WorkerOptions& options) {
  return {
      .worker = options.name,
      .moved =
          [options](const std::string& camera) { return has_moved(*options.client, camera, options.name); },
      .amend = [name = options.name](v1::Event& event) { make_fleet_event(name, event); },
      .arm =
          [options](const v1::ArmCamerasRequest& request) {
            arm_own_cameras(*options.client, order_of(request, UtcTime::clock::now()));
          }};
}

}  // namespace ocelli::fleet

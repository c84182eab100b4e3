#include "service/fleet/worker/worker.h"

#include <spdlog/spdlog.h>

#include <random>

#include "service/node/node.h"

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

}  // namespace ocelli::fleet

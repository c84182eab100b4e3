#include "service/fleet/worker/worker.h"

#include <spdlog/spdlog.h>

#include <random>

#include "ocelli/v1/system.pb.h"
#include "service/fleet/worker/lease_holder.h"
#include "service/fleet/worker/reporter.h"
#include "service/fleet/worker/view_replicator.h"
#include "service/node/node.h"

namespace ocelli::fleet {
namespace {

constexpr Seconds linger{2};
constexpr Seconds drain_poll{0.05};

WorkerRecord record_of(const WorkerOptions& options, const std::string& listening, const Node& node) {
  std::random_device random;
  return {.name = options.name,
          .run = fmt::format("{:08x}{:08x}", random(), random()),
          .address = options.address.empty() ? listening : options.address,
          .node = options.node,
          .machine = node.machine()};
}

std::int64_t undelivered_events(const std::function<void(v1::System&)>& describe) {
  v1::System system;
  if (describe) describe(system);
  std::int64_t count = 0;
  for (const auto& sink : system.sinks()) count += sink.undelivered_events();
  return count;
}

}  // namespace

struct Worker::Impl {
  const WorkerOptions options;
  LeaseHolder lease;
  Crew crew;
  Reporter reporter;
  ViewReplicator views;

  Impl(WorkerOptions given, const std::string& listening, Node& node, std::function<void()> joined)
      : options(std::move(given)),
        lease(
            *options.client, record_of(options, listening, node), [&node] { return node.machine(); },
            std::move(joined)),
        crew(*options.client, node, options.name),
        reporter(*options.client, node, crew),
        views(*options.client, node, crew) {}
};

Worker::Worker(const WorkerOptions& options, const std::string& listening, Node& node,
               std::function<void()> joined)
    : impl_(std::make_unique<Impl>(options, listening, node, std::move(joined))) {}

Worker::~Worker() = default;

void Worker::drain(const std::function<bool()>& interrupted,
                   const std::function<void(v1::System&)>& describe) {
  spdlog::info("draining, for up to {:g} s; another signal stops at once",
               impl_->options.drain_timeout.count());
  impl_->lease.mark_draining();
  const Instant start = Instant::clock::now();
  // A camera may still arrive from a controller that has not yet seen the Lease.
  for (Instant busy = start; !interrupted(); std::this_thread::sleep_for(drain_poll)) {
    const Instant now = Instant::clock::now();
    const auto left = impl_->crew.assignments().size();
    if (left > 0) busy = now;
    const bool late = now - start >= impl_->options.drain_timeout;
    if (now - busy >= linger) {
      // A worker that is scaled away never returns to send them.
      const std::int64_t waiting = undelivered_events(describe);
      if (waiting > 0 && !late) continue;
      if (waiting > 0) spdlog::warn("events that stay undelivered until this worker returns: {}", waiting);
      return;
    }
    if (left > 0 && late) {
      spdlog::warn("cameras that were not moved in time: {}", left);
      impl_->crew.dismiss();
    }
  }
}

void Worker::leave() {
  impl_->reporter.stop();
  impl_->views.stop();
  impl_->crew.stop();
  impl_->lease.mark_stopped();
}

}  // namespace ocelli::fleet

#include "service/fleet/worker/worker.h"

#include <spdlog/spdlog.h>

#include <random>

#include "service/fleet/worker/lease_holder.h"
#include "service/fleet/worker/reporter.h"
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

}  // namespace

struct Worker::Impl {
  const WorkerOptions options;
  LeaseHolder lease;
  Crew crew;
  Reporter reporter;

  Impl(WorkerOptions given, const std::string& listening, Node& node, std::function<void()> joined)
      : options(std::move(given)),
        lease(
            *options.client, record_of(options, listening, node), [&node] { return node.machine(); },
            std::move(joined)),
        crew(*options.client, node, options.name),
        reporter(*options.client, node, crew) {}
};

Worker::Worker(const WorkerOptions& options, const std::string& listening, Node& node,
               std::function<void()> joined)
    : impl_(std::make_unique<Impl>(options, listening, node, std::move(joined))) {}

Worker::~Worker() = default;

void Worker::drain(const std::function<bool()>& interrupted) {
  spdlog::info("draining, for up to {:g} s; another signal stops at once",
               impl_->options.drain_timeout.count());
  impl_->lease.mark_draining();
  const Instant start = Instant::clock::now();
  // A camera may still arrive from a controller that has not yet seen the Lease.
  for (Instant busy = start; !interrupted(); std::this_thread::sleep_for(drain_poll)) {
    const Instant now = Instant::clock::now();
    const auto left = impl_->crew.assignments().size();
    if (left > 0) busy = now;
    if (now - busy >= linger) return;
    if (left > 0 && now - start >= impl_->options.drain_timeout) {
      spdlog::warn("cameras that were not moved in time: {}", left);
      impl_->crew.dismiss();
    }
  }
}

void Worker::leave() {
  impl_->reporter.stop();
  impl_->crew.stop();
  impl_->lease.mark_stopped();
}

}  // namespace ocelli::fleet

#include "service/fleet/worker/lease_holder.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "service/fleet/kube/json_fields.h"

namespace ocelli::fleet {
namespace {

using namespace std::chrono_literals;

constexpr int renewals_per_duration = 5;
constexpr auto measure_interval = 2s;
constexpr auto label_interval = 20s;
// An API server that is starting refuses everyone for a moment.
constexpr int passing_refusals = 2;
constexpr double material_share = 0.05;

// Infinite limits are equal.
bool apart(double a, double b, double whole) {
  return a != b && (!std::isfinite(a - b) || std::abs(a - b) > material_share * whole);
}

std::optional<WorkerRecord> holder_of(const kube::Json& lease) {
  try {
    return read_worker(lease);
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace

bool differs_materially(const Machine& published, const Machine& measured) {
  const ResourceLimits& was = published.limits;
  const ResourceLimits& now = measured.limits;
  return published.costs.calibration != measured.costs.calibration || was.headroom != now.headroom ||
         was.watermark != now.watermark || published.costs.sharing != measured.costs.sharing ||
         apart(published.costs.software_scale, measured.costs.software_scale,
               published.costs.software_scale) ||
         published.costs.looks != measured.costs.looks ||
         published.costs.evidence != measured.costs.evidence ||
         apart(published.costs.busy_share, measured.costs.busy_share, published.costs.busy_share) ||
         std::ranges::any_of(all_resources, [&](Resource each) {
           return apart(was.total[each], now.total[each], was.total[each]) ||
                  apart(was.fixed[each], now.fixed[each], was.total[each]) ||
                  apart(published.costs.scale[each], measured.costs.scale[each], published.costs.scale[each]);
         });
}

LeaseHolder::LeaseHolder(kube::Client& client, WorkerRecord record, std::function<Machine()> measure,
                         std::function<void()> joined)
    : client_(client),
      measure_(std::move(measure)),
      lease_(lease_name(record.name)),
      node_(record.node),
      joined_(std::move(joined)),
      record_(std::move(record)),
      renewals_("the Lease was not renewed", Seconds(record_.duration) / renewals_per_duration,
                [this](const std::stop_token&) { renew(); }),
      measurements_("the node was not measured", measure_interval,
                    [this](const std::stop_token&) { measure_node(); }) {}

void LeaseHolder::mark_draining() {
  const std::lock_guard lock(mutex_);
  record_.draining = true;
  renewals_.wake();
}

void LeaseHolder::mark_stopped() {
  const std::lock_guard lock(mutex_);
  record_.failed = !record_.draining;
  record_.draining = record_.stopped = true;
  renewals_.wake();
  renewals_.stop();
  measurements_.stop();
}

void LeaseHolder::renew() {
  std::unique_lock lock(mutex_);
  if (!labelled_) return;
  const WorkerRecord record = record_;
  lock.unlock();
  const kube::Json lease = to_lease(record);
  try {
    write(lease);
  } catch (const Error& error) {
    if (error.code() == ErrorCode::not_found) {
      version_.clear();
    } else if (error.code() == ErrorCode::conflict || error.code() == ErrorCode::already_exists) {
      take_back(record);
    } else {
      throw;
    }
    write(lease);
  }
  if (!joined_) return;
  std::exchange(joined_, {})();
  spdlog::info("joined the fleet, with the Lease {}", lease_);
}

// Before this worker has joined, another run in its Lease is only its predecessor.
void LeaseHolder::take_back(const WorkerRecord& own) {
  const kube::Json current = client_.get(kube::leases, lease_);
  if (const auto holder = holder_of(current); holder && holder->run != own.run && !joined_) {
    if (std::exchange(rival_, holder->run) != holder->run) {
      spdlog::error("the worker at {} is also named {}: their cameras are analysed twice until one stops",
                    holder->address, own.name);
    }
    // Or the one that stays would have its cameras moved away.
    if (own.draining && !holder->draining) throw Error(ErrorCode::conflict, "it is left to the other worker");
  }
  version_ = kube::version_of(current);
}

void LeaseHolder::write(kube::Json lease) {
  if (!version_.empty()) lease["metadata"]["resourceVersion"] = version_;
  version_ = kube::version_of(version_.empty() ? client_.create(kube::leases, lease)
                                               : client_.replace(kube::leases, lease));
}

void LeaseHolder::measure_node() {
  const Machine machine = measure_();
  if (const std::lock_guard lock(mutex_); differs_materially(record_.machine, machine))
    record_.machine = machine;
  if (Instant::clock::now() < labels_due_) return;
  read_labels();
  const std::lock_guard lock(mutex_);
  if (!std::exchange(labelled_, true)) renewals_.wake();
  labels_due_ = Instant::clock::now() + label_interval;
}

void LeaseHolder::read_labels() {
  if (node_.empty()) return;
  try {
    auto labels =
        client_.get(kube::nodes, node_)["metadata"].value("labels", decltype(record_.node_labels){});
    const std::lock_guard lock(mutex_);
    record_.node_labels = std::move(labels);
  } catch (const Error& error) {
    if (error.code() == ErrorCode::unavailable) throw;
    if (labels_due_ != Instant()) return;
    if (++refusals_ <= passing_refusals) throw;
    spdlog::warn("cameras with a node selector will not come here: {}", error.what());
  }
}

}  // namespace ocelli::fleet

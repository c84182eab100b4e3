#include "service/fleet/kube/election.h"

#include <spdlog/spdlog.h>

#include <mutex>
#include <optional>
#include <thread>

#include "pipeline/base/failure_log.h"
#include "service/fleet/kube/json_fields.h"

namespace ocelli::kube {
namespace {

// Of the Lease's duration. The rest is for calls under way, and for clocks that run at different rates.
constexpr double trusted_share = 2.0 / 3;

std::string holder_of(const Json& lease) {
  return text_in(lease, "spec", "holderIdentity");
}

}  // namespace

struct Election::Impl {
  Client& client;
  const ElectionOptions options;

  // Only `thread` touches these.
  Json lease;    // as last seen; null before that
  Instant seen;  // when its spec was last seen to change
  FailureLog failures{"the Lease " + options.lease + " cannot be read or written"};

  mutable std::mutex mutex;  // for the next two
  std::string holder;
  std::optional<Instant> renewed;  // when the last successful renewal was sent

  std::jthread thread;

  void observe(Json latest, std::optional<Instant> renewal = {}) {
    if (!latest["spec"].is_object()) latest["spec"] = Json::object();
    if (lease.is_null() || lease["spec"] != latest["spec"]) seen = options.now();
    lease = std::move(latest);
    const std::string name = holder_of(lease);
    {
      const std::lock_guard lock(mutex);
      if (renewal || name != options.identity) renewed = renewal;
      if (std::exchange(holder, name) == name) return;
    }
    if (!name.empty()) spdlog::info("{} leads", name);
  }

  bool held_by_another() const {
    const std::string name = holder_of(lease);
    if (name.empty() || name == options.identity) return false;
    return options.now() - seen < Seconds(lease.at("spec").value("leaseDurationSeconds", 0));
  }

  Json claimed(Json object) const {
    const bool ours = holder_of(object) == options.identity;
    Json& spec = object["spec"];
    spec["renewTime"] = micro_time_now();
    if (!ours) {
      spec["acquireTime"] = spec["renewTime"];
      spec["leaseTransitions"] = spec.value("leaseTransitions", -1) + 1;
    }
    spec["holderIdentity"] = options.identity;
    spec["leaseDurationSeconds"] = options.duration.count();
    return object;
  }

  void compete() {
    Json latest = client.find(leases, options.lease);
    const bool exists = !latest.is_null();
    if (exists) observe(std::move(latest));
    // Also if the Lease was deleted, as its holder may not know that yet.
    if (held_by_another()) return;
    const Instant sent = options.now();
    if (exists) return observe(client.replace(leases, claimed(lease)), sent);
    const Json fresh = {
        {"apiVersion", "coordination.k8s.io/v1"}, {"kind", "Lease"}, {"metadata", {{"name", options.lease}}}};
    observe(client.create(leases, claimed(fresh)), sent);
  }

  void resign() {
    {
      const std::lock_guard lock(mutex);
      renewed.reset();
    }
    if (holder_of(lease) != options.identity) return;
    lease["spec"]["holderIdentity"] = "";
    client.replace(leases, lease);
  }

  void attempt(void (Impl::*step)()) {
    try {
      (this->*step)();
      failures.succeeded();
    } catch (const std::exception& error) {
      const auto* const known = dynamic_cast<const Error*>(&error);
      const bool outrun = known != nullptr && (known->code() == ErrorCode::conflict ||
                                               known->code() == ErrorCode::already_exists);
      if (!outrun) failures.failed(error.what(), options.now());
    }
  }

  void run(const std::stop_token& stop) {
    do {
      attempt(&Impl::compete);
    } while (sleep_for(jittered(options.interval), stop));
    attempt(&Impl::resign);
  }
};

Election::Election(Client& client, ElectionOptions options) : impl_(new Impl{client, std::move(options)}) {
  impl_->thread = std::jthread([impl = impl_.get()](const std::stop_token& stop) { impl->run(stop); });
}

Election::~Election() = default;

void Election::resign() {
  impl_->thread.request_stop();
}

bool Election::leading() const {
  const std::lock_guard lock(impl_->mutex);
  return impl_->renewed && impl_->options.now() - *impl_->renewed < trusted_share * impl_->options.duration;
}

std::string Election::leader() const {
  const std::lock_guard lock(impl_->mutex);
  return impl_->holder;
}

}  // namespace ocelli::kube

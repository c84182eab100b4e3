#include "service/fleet/fleet_view.h"

#include <spdlog/spdlog.h>

#include <condition_variable>
#include <map>
#include <mutex>
#include <optional>
#include <set>

#include "pipeline/base/periodic_task.h"
#include "service/fleet/kube/clock.h"
#include "service/fleet/kube/json_fields.h"
#include "service/fleet/kube/mirror.h"
#include "service/fleet/liveness.h"
#include "service/model/text.h"

namespace ocelli::fleet {
namespace {

using Health = Liveness::Health;
using kube::Json;
using kube::since_boot;

constexpr std::chrono::milliseconds tick{250};
constexpr const char* unread = "Kubernetes has not been read yet";

}  // namespace

// Each mirror has a thread, and `judge` a third. `mutex` guards all that changes, and is never held over a
// call to Kubernetes.
struct FleetView::Impl {
  struct Lease {
    std::shared_ptr<const WorkerRecord> record;
    bool readable = true;
    std::string published;
    std::string version;
    Health health = Health::timely;  // as last announced
  };
  struct Source {
    bool filled = false;
    std::string problem = unread;
  };

  explicit Impl(kube::Client& kubernetes)
      : client(kubernetes),
        camera_mirror(client, camera_kind, {},
                      {[this](const auto& id, const Json& object) { put_camera(id, object); },
                       [this](const auto& id) { erase_camera(id); },
                       [this](const auto& problem) { set_state(camera_source, problem); }}),
        lease_mirror(
            client, kube::leases, {.labels = worker_leases},
            {[this](const auto& name, const Json& lease) { put_lease(worker_of_lease(name), lease); },
             [this](const auto& name) { erase_lease(worker_of_lease(name)); },
             [this](const auto& problem) { set_state(lease_source, problem); }}),
        judge("the workers cannot be judged", tick, std::bind_front(&Impl::judge_workers, this)) {}

  // These two need `mutex`.
  void announce() {
    ++changes;
    changed.notify_all();
  }

  void await(const std::string& worker) {
    awaited.insert(worker);
    liveness.expect(worker, WorkerRecord().duration, since_boot());
  }

  void put_camera(const std::string& id, const Json& object) {
    const auto camera = std::make_shared<const CameraResource>(read_camera(object));
    const std::lock_guard lock(mutex);
    const Camera before = std::exchange(cameras[id], camera);
    const std::string& worker = camera->status.worker;
    if (!worker.empty() && !leases.contains(worker) && (!before || before->status.worker != worker))
      await(worker);
    announce();
  }

  void erase_camera(const std::string& id) {
    const std::lock_guard lock(mutex);
    cameras.erase(id);
    announce();
  }

  static void read_record(const std::string& worker, const Json& object, Lease& lease) {
    try {
      lease.record = std::make_shared<const WorkerRecord>(read_worker(object));
      lease.readable = true;
    } catch (const Error& error) {
      if (lease.readable) spdlog::warn("{}; it gets no more cameras", error.what());
      lease.record = std::make_shared<const WorkerRecord>(WorkerRecord{.name = worker});
      lease.readable = false;
    }
  }

  void put_lease(const std::string& worker, const Json& object) {
    if (worker.empty()) return;
    const std::lock_guard lock(mutex);
    const auto [entry, added] = leases.try_emplace(worker);
    Lease& lease = entry->second;
    awaited.erase(worker);
    unlisted_versions.erase(worker);
    lease.version = kube::version_of(object);
    if (std::string published = published_text(object); added || published != lease.published) {
      lease.published = std::move(published);
      read_record(worker, object, lease);
      announce();
    }
    if (lease.record->stopped) return liveness.stopped(worker, since_boot());
    if (lease_source.filled) return liveness.renewed(worker, lease.record->duration, since_boot());
    // A Lease of the first list may be days old.
    liveness.forget(worker);
    liveness.expect(worker, lease.record->duration, since_boot());
  }

  void erase_lease(const std::string& worker) {
    const std::lock_guard lock(mutex);
    if (leases.erase(worker) == 0) return;
    // A worker that runs writes its Lease again.
    if (liveness.health(worker) == Health::dead) {
      liveness.forget(worker);
    } else {
      await(worker);
    }
    announce();
  }

  void set_state(Source& source, const std::string& problem) {
    const std::lock_guard lock(mutex);
    if (problem == source.problem) return;
    source = {source.filled || problem.empty(), problem};
    if (&source == &lease_source) liveness.interrupt(since_boot());
    announce();
  }

  void judge_workers(const std::stop_token& stop) {
    for (const std::string& worker : overdue()) {
      if (stop.stop_requested() || !verify(worker)) break;
    }
    const std::lock_guard lock(mutex);
    for (auto& [worker, lease] : leases) {
      const Health before = std::exchange(lease.health, liveness.health(worker));
      if (before == lease.health) continue;
      if (lease.health == Health::dead && !lease.record->stopped) {
        spdlog::warn("worker {} is taken for dead: its Lease has run out", printable(worker));
      }
      announce();
    }
    if (settling == liveness.settling()) return;
    settling = !settling;
    announce();
  }

  std::vector<std::string> overdue() {
    const std::lock_guard lock(mutex);
    liveness.advance(since_boot());
    if (!lease_source.problem.empty()) liveness.interrupt(since_boot());
    return liveness.overdue();
  }

  // The version of a worker's Lease, as the API server has it. Empty for a Lease that is not there.
  std::optional<std::string> read_version(const std::string& worker) {
    std::string version;
    try {
      version = kube::version_of(client.get(kube::leases, lease_name(worker)));
    } catch (const Error& error) {
      // A camera's status can name a worker that no Lease could.
      if (error.code() != ErrorCode::not_found && error.code() != ErrorCode::invalid_argument) {
        unanswered.failed(printable(worker) + ": " + error.what(), Instant::clock::now());
        return std::nullopt;
      }
    }
    unanswered.succeeded();
    return version;
  }

  // The watch may lag, so silence alone proves nothing. Returns whether Kubernetes answered.
  bool verify(const std::string& worker) {
    const auto version = read_version(worker);
    const std::lock_guard lock(mutex);
    liveness.advance(since_boot());
    if (!version) {
      liveness.interrupt(since_boot());
      return false;
    }
    const auto lease = leases.find(worker);
    const bool listed = lease != leases.end();
    std::string& known = listed ? lease->second.version : unlisted_versions[worker];
    if (!version->empty() && *version != known) {
      known = *version;
      liveness.renewed(worker, listed ? lease->second.record->duration : WorkerRecord().duration,
                       since_boot());
      return true;
    }
    liveness.confirm_dead(worker);
    if (!listed && liveness.health(worker) == Health::dead) {
      liveness.forget(worker);
      awaited.erase(worker);
      unlisted_versions.erase(worker);
      announce();
    }
    return true;
  }

  kube::Client& client;
  mutable std::mutex mutex;
  mutable std::condition_variable changed;
  std::uint64_t changes = 1;
  std::map<std::string, Camera> cameras;
  std::map<std::string, Lease> leases;  // by worker
  std::set<std::string> awaited;
  std::map<std::string, std::string> unlisted_versions;  // of awaited workers' Leases, as read directly
  Liveness liveness;
  bool settling = false;                                          // as last announced
  FailureLog unanswered{"cannot tell whether a worker is dead"};  // `judge` alone uses it
  Source camera_source;
  Source lease_source;
  kube::Mirror camera_mirror;
  kube::Mirror lease_mirror;
  PeriodicTask judge;
};

FleetView::FleetView(kube::Client& client) : impl_(std::make_unique<Impl>(client)) {}

FleetView::~FleetView() = default;

bool FleetView::filled() const {
  const std::lock_guard lock(impl_->mutex);
  return impl_->camera_source.filled && impl_->lease_source.filled;
}

std::string FleetView::problem() const {
  const std::lock_guard lock(impl_->mutex);
  return impl_->camera_source.problem.empty() ? impl_->lease_source.problem : impl_->camera_source.problem;
}

FleetView::Camera FleetView::camera(const std::string& id) const {
  const std::lock_guard lock(impl_->mutex);
  const auto found = impl_->cameras.find(id);
  return found == impl_->cameras.end() ? nullptr : found->second;
}

std::vector<FleetView::Camera> FleetView::cameras(const std::string& after_id, int limit) const {
  const std::lock_guard lock(impl_->mutex);
  std::vector<Camera> page;
  for (auto each = impl_->cameras.upper_bound(after_id);
       each != impl_->cameras.end() && std::ssize(page) < limit; ++each) {
    page.push_back(each->second);
  }
  return page;
}

int FleetView::camera_count() const {
  const std::lock_guard lock(impl_->mutex);
  return static_cast<int>(impl_->cameras.size());
}

std::vector<SeenWorker> FleetView::workers() const {
  return worker_list().workers;
}

WorkerList FleetView::worker_list() const {
  const std::lock_guard lock(impl_->mutex);
  const Liveness& liveness = impl_->liveness;
  WorkerList list{.awaited = {impl_->awaited.begin(), impl_->awaited.end()}, .settling = liveness.settling()};
  for (const auto& [worker, lease] : impl_->leases) {
    const Health health = liveness.health(worker);
    list.workers.push_back({lease.record, health != Health::dead, health == Health::late, lease.readable,
                            lease.version, liveness.silence(worker)});
  }
  return list;
}

std::uint64_t FleetView::wait_for_change(std::uint64_t seen, std::chrono::milliseconds limit) const {
  std::unique_lock lock(impl_->mutex);
  impl_->changed.wait_for(lock, limit, [&] { return impl_->changes > seen; });
  return impl_->changes;
}

}  // namespace ocelli::fleet

#include "pipeline/resources/fleet/fleet_size.h"

#include <algorithm>
#include <unordered_map>

namespace ocelli {
namespace {

// A worker, with a pool that may be filled without changing the plan.
struct TrialWorker {
  const FleetWorker* worker = nullptr;
  ResourcePool pool;

  bool takes(const CameraClass& camera) const {
    return matches(camera.selector, worker->labels) && worker->fits(camera, pool);
  }
};

// Gives each camera to the first worker that takes it.
class FirstFit {
 public:
  std::vector<TrialWorker> workers;

  bool add(const CameraClass& camera) {
    std::size_t& next = first_open_[&camera];
    while (next < workers.size() && !workers[next].takes(camera)) ++next;
    if (next >= workers.size()) return false;
    auto& [worker, pool] = workers[next];
    pool.reserve(pool.next(*worker->cost_of(camera)));
    last_filled_ = std::max(last_filled_, next + 1);
    return true;
  }

  // Whether the last worker has been given a camera, for which those before it had no room.
  bool reached_end() const { return last_filled_ >= workers.size(); }

 private:
  std::unordered_map<const CameraClass*, std::size_t> first_open_;
  std::size_t last_filled_ = 0;
};

// The last worker that would take the camera if it ran no other, or null.
const FleetWorker* pattern_for(const CameraClass& camera, std::span<const FleetWorker> workers) {
  const auto found = std::find_if(workers.rbegin(), workers.rend(), [&](const FleetWorker& worker) {
    return TrialWorker{&worker, worker.empty_pool()}.takes(camera);
  });
  return found != workers.rend() ? &*found : nullptr;
}

int workers_to_add(const FleetPlan& plan, std::span<const FleetCamera> cameras) {
  FirstFit added;
  std::unordered_map<const CameraClass*, const FleetWorker*> patterns;
  for (std::size_t i = 0; i < cameras.size(); ++i) {
    const CameraClass& camera = *cameras[i].kind;
    if (!plan.shares[i].wanting || added.add(camera)) continue;
    const auto [pattern, unknown] = patterns.try_emplace(&camera);
    if (unknown) pattern->second = pattern_for(camera, plan.pools.workers());
    if (pattern->second == nullptr) continue;
    added.workers.push_back({pattern->second, pattern->second->empty_pool()});
    added.add(camera);
  }
  return static_cast<int>(added.workers.size());
}

// Unless `repack`, only empty workers go.
int workers_to_keep(const FleetPlan& plan, std::span<const FleetCamera> cameras, bool repack) {
  const auto workers = plan.pools.workers();
  std::vector<std::vector<const CameraClass*>> held(workers.size());
  for (std::size_t i = 0; i < cameras.size(); ++i) {
    if (plan.shares[i].worker != no_worker) held[plan.shares[i].worker].push_back(cameras[i].kind);
  }
  FirstFit kept;
  for (int i = 0; i < std::ssize(workers); ++i) {
    if (workers[i].lasts()) kept.workers.push_back({&workers[i], plan.pools.pool(i)});
  }
  for (std::size_t last = workers.size(); last-- > 0 && !kept.reached_end();) {
    if (!workers[last].lasts()) continue;
    kept.workers.pop_back();
    if (!std::ranges::all_of(held[last],
                             [&](const CameraClass* camera) { return repack && kept.add(*camera); })) {
      return static_cast<int>(kept.workers.size()) + 1;
    }
  }
  return static_cast<int>(kept.workers.size());
}

}  // namespace

int workers_needed(const FleetPlan& plan, std::span<const FleetCamera> cameras, int spares) {
  const int added = workers_to_add(plan, cameras);
  // Room to spare at one site must not cancel a lack of it at another.
  const int kept = workers_to_keep(plan, cameras, added == 0);
  return std::max(kept + added, cameras.empty() ? 0 : 1) + spares;
}

}  // namespace ocelli

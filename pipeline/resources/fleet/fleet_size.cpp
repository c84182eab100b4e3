#include "pipeline/resources/fleet/fleet_size.h"

#include <algorithm>
#include <unordered_map>

namespace ocelli {
namespace {

bool takes(const WorkerAccount& account, const CameraClass& camera) {
  return matches(camera.selector, account.worker().labels) && account.fits(camera);
}

// Books each camera on the first worker that takes it.
class FirstFit {
 public:
  std::vector<WorkerAccount> accounts;

  bool place(const CameraClass& camera) {
    std::size_t& next = first_open_[&camera];
    while (next < accounts.size() && !takes(accounts[next], camera)) ++next;
    if (next >= accounts.size()) return false;
    accounts[next].book(camera);
    last_filled_ = std::max(last_filled_, next + 1);
    return true;
  }

  // Whether the last worker has been given a camera, for which those before it had no room.
  bool reached_end() const { return last_filled_ >= accounts.size(); }

 private:
  std::unordered_map<const CameraClass*, std::size_t> first_open_;
  std::size_t last_filled_ = 0;
};

int workers_to_add(const FleetPlan& plan, std::span<const FleetCamera> cameras) {
  FirstFit added;
  std::unordered_map<const CameraClass*, const FleetWorker*> patterns;  // null where none would do
  for (std::size_t i = 0; i < cameras.size(); ++i) {
    const CameraClass& camera = *cameras[i].kind;
    if (!plan.shares[i].wanting || added.place(camera)) continue;
    const auto [pattern, unknown] = patterns.try_emplace(&camera, nullptr);
    const auto& accounts = plan.books.accounts();
    for (auto each = accounts.rbegin(); unknown && each != accounts.rend() && pattern->second == nullptr;
         ++each) {
      if (takes(WorkerAccount(each->worker()), camera)) pattern->second = &each->worker();
    }
    if (pattern->second == nullptr) continue;
    added.accounts.emplace_back(*pattern->second);
    added.place(camera);
  }
  return static_cast<int>(added.accounts.size());
}

// Unless `repack`, only empty workers go.
int workers_to_keep(const FleetPlan& plan, std::span<const FleetCamera> cameras, bool repack) {
  const auto& accounts = plan.books.accounts();
  std::vector<std::vector<const CameraClass*>> held(accounts.size());
  for (std::size_t i = 0; i < cameras.size(); ++i) {
    if (plan.shares[i].worker != no_worker) held[plan.shares[i].worker].push_back(cameras[i].kind);
  }
  FirstFit kept;
  std::ranges::copy_if(accounts, std::back_inserter(kept.accounts),
                       [](const WorkerAccount& account) { return account.worker().lasts(); });
  for (std::size_t last = accounts.size(); last-- > 0 && !kept.reached_end();) {
    if (!accounts[last].worker().lasts()) continue;
    kept.accounts.pop_back();
    if (!std::ranges::all_of(held[last],
                             [&](const CameraClass* camera) { return repack && kept.place(*camera); })) {
      return static_cast<int>(kept.accounts.size()) + 1;
    }
  }
  return static_cast<int>(kept.accounts.size());
}

}  // namespace

int workers_needed(const FleetPlan& plan, std::span<const FleetCamera> cameras, int spares) {
  const int added = workers_to_add(plan, cameras);
  // Room to spare at one site must not cancel a lack of it at another.
  const int kept = workers_to_keep(plan, cameras, added == 0);
  return std::max(kept + added, cameras.empty() ? 0 : 1) + spares;
}

}  // namespace ocelli

#include "pipeline/resources/fleet/books.h"

#include <algorithm>

namespace ocelli {
namespace {

constexpr int compared_workers = 8;

}  // namespace

FleetBooks::FleetBooks(std::span<const FleetWorker> workers) : accounts_(workers.begin(), workers.end()) {}

const std::vector<char>& FleetBooks::matching(const NodeLabels& selector) const {
  const auto [entry, added] = matching_.try_emplace(selector);
  if (added) {
    for (const WorkerAccount& account : accounts_) {
      entry->second.push_back(static_cast<char>(matches(selector, account.worker().labels)));
    }
  }
  return entry->second;
}

int FleetBooks::best(const CameraClass& camera, const Filter& suitable) const {
  if (ready_.empty()) {
    for (int worker = 0; worker < std::ssize(accounts_); ++worker) {
      const WorkerAccount& account = accounts_[worker];
      if (account.worker().state == FleetWorker::State::ready) ready_.emplace_back(account.load(), worker);
    }
    std::ranges::sort(ready_);
  }
  const std::vector<char>& matched = matching(camera.selector);
  Rank least{{}, no_worker};
  int compared = 0;
  for (const auto& [load, worker] : ready_) {
    if (matched[worker] == 0 || !suitable(worker)) continue;
    const Rank rank{accounts_[worker].load_with(camera), worker};
    if (compared == 0 || rank < least) least = rank;
    if (++compared == compared_workers) break;
  }
  return least.second;
}

int FleetBooks::best_with_room(const CameraClass& camera, const Filter& allowed) const {
  return best(camera, [&](int worker) { return allowed(worker) && accounts_[worker].fits(camera); });
}

int FleetBooks::best_regardless(const CameraClass& camera, const Filter& allowed) const {
  return best(camera, [&](int worker) { return allowed(worker) && accounts_[worker].decodes(camera); });
}

Amounts FleetBooks::book(int worker, const CameraClass& camera) {
  WorkerAccount& account = accounts_.at(worker);
  if (ready_.empty() || account.worker().state != FleetWorker::State::ready) return account.book(camera);
  ready_.erase(std::ranges::find(ready_, worker, &Rank::second));
  const Amounts taken = account.book(camera);
  const Rank rank{account.load(), worker};
  ready_.insert(std::ranges::lower_bound(ready_, rank), rank);
  return taken;
}

}  // namespace ocelli

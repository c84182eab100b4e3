#include "service/fleet/liveness.h"

#include <algorithm>

namespace ocelli::fleet {

void Liveness::expect(const std::string& worker, Seconds duration, Instant now) {
  advance(now);
  workers_.try_emplace(worker, Worker{duration, now});
}

void Liveness::renewed(const std::string& worker, Seconds duration, Instant now) {
  advance(now);
  // Where all were silent together, the fault was probably Kubernetes': it may serve reads and take no
  // writes.
  if (now - last_sign_ > duration / 2) {
    for (auto& [name, other] : workers_) {
      if (!other.stopped && other.since + other.duration > last_sign_) other.dead = false;
    }
    interrupt(now);
  }
  last_sign_ = now;
  workers_[worker] = {.duration = duration, .since = now, .proven = true};
}

void Liveness::stopped(const std::string& worker, Instant now) {
  advance(now);
  workers_[worker] = {.since = now, .dead = true, .stopped = true};
}

void Liveness::confirm_dead(const std::string& worker) {
  // It may have renewed, or we may have been interrupted, while its Lease was being read.
  const auto found = workers_.find(worker);
  if (found != workers_.end() && silence(worker) > found->second.duration) found->second.dead = true;
}

void Liveness::advance(Instant now) {
  if (now - now_ > max_step) interrupt(now);
  now_ = now;
}

void Liveness::interrupt(Instant now) {
  now_ = interrupted_ = last_sign_ = now;
  for (auto& [name, worker] : workers_) {
    if (!worker.dead) worker = {worker.duration, now};
  }
}

// Workers renew five times in a duration, so a third of one is enough for each to be seen.
bool Liveness::awaits_proof(const Worker& worker) const {
  return !worker.dead && !worker.proven && now_ - interrupted_ < worker.duration / 3;
}

Liveness::Health Liveness::health(const std::string& worker) const {
  const auto found = workers_.find(worker);
  if (found == workers_.end() || found->second.dead) return Health::dead;
  const Worker& known = found->second;
  const bool timely = known.proven ? now_ - known.since <= known.duration / 2 : awaits_proof(known);
  return timely ? Health::timely : Health::late;
}

Seconds Liveness::silence(const std::string& worker) const {
  const auto found = workers_.find(worker);
  return found == workers_.end() ? Seconds{} : now_ - found->second.since;
}

std::vector<std::string> Liveness::overdue() const {
  std::vector<std::string> names;
  for (const auto& [name, worker] : workers_) {
    if (!worker.dead && now_ - worker.since > worker.duration) names.push_back(name);
  }
  return names;
}

bool Liveness::settling() const {
  return std::ranges::any_of(workers_, [&](const auto& entry) { return awaits_proof(entry.second); });
}

}  // namespace ocelli::fleet

#include "pipeline/capture/login_gate.h"

#include <algorithm>

namespace ocelli {
namespace {

// For so long after a login was accepted, a crowd need not queue.
constexpr std::chrono::seconds good_for{2};

Instant now() {
  return std::chrono::steady_clock::now();
}

}  // namespace

bool LoginGate::enter(Camera camera, const std::string& login, Seconds patience) {
  std::unique_lock lock(mutex_);
  const bool room = changed_.wait_for(lock, patience, [&] {
    std::erase_if(good_until_, [time = now()](const auto& good) { return good.second < time; });
    const auto taken = [&](const auto& seat) {
      return seat.second.login == login && seat.second.until > now();
    };
    return good_until_.contains(login) || std::ranges::count_if(seats_, taken) < seats;
  });
  if (room) seats_[camera] = {login};
  return room;
}

void LoginGate::accepted(Camera camera) {
  const std::lock_guard lock(mutex_);
  const auto seat = seats_.extract(camera);
  if (!seat) return;
  good_until_[seat.mapped().login] = now() + good_for;
  std::erase_if(seats_, [&](const auto& other) { return other.second.login == seat.mapped().login; });
  changed_.notify_all();
}

void LoginGate::refused(Camera camera, Seconds hold) {
  const std::lock_guard lock(mutex_);
  if (const auto seat = seats_.find(camera); seat != seats_.end()) {
    seat->second.until = now() + std::chrono::round<Instant::duration>(hold);
  }
}

void LoginGate::leave(Camera camera) {
  const std::lock_guard lock(mutex_);
  if (seats_.erase(camera) > 0) changed_.notify_all();
}

}  // namespace ocelli

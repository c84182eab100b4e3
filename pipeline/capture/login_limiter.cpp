#include "pipeline/capture/login_limiter.h"

#include <algorithm>

namespace ocelli {
namespace {

// For so long after a login was accepted, a crowd need not queue.
constexpr std::chrono::seconds good_for{2};

}  // namespace

bool LoginLimiter::enter(Camera camera, const std::string& login, Seconds patience) {
  std::unique_lock lock(mutex_);
  const bool room = changed_.wait_for(lock, patience, [&] {
    const auto expired = [time = Instant::clock::now()](const auto& entry) { return entry.second <= time; };
    std::erase_if(good_until_, expired);
    std::erase_if(refused_until_, expired);
    const auto trying =
        std::ranges::count_if(trying_, [&](const auto& each) { return each.second == login; });
    return good_until_.contains(login) || trying + refused_until_.count(login) < max_attempts;
  });
  if (room) trying_[camera] = login;
  return room;
}

void LoginLimiter::accepted(Camera camera) {
  const std::lock_guard lock(mutex_);
  const auto attempt = trying_.extract(camera);
  if (!attempt) return;
  good_until_[attempt.mapped()] = Instant::clock::now() + good_for;
  refused_until_.erase(attempt.mapped());
  changed_.notify_all();
}

void LoginLimiter::refused(Camera camera, Seconds hold) {
  const std::lock_guard lock(mutex_);
  if (const auto attempt = trying_.extract(camera)) {
    refused_until_.emplace(attempt.mapped(),
                           Instant::clock::now() + std::chrono::round<Instant::duration>(hold));
  }
}

void LoginLimiter::leave(Camera camera) {
  const std::lock_guard lock(mutex_);
  if (trying_.erase(camera) > 0) changed_.notify_all();
}

}  // namespace ocelli

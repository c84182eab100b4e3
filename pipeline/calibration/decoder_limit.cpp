#include "pipeline/calibration/decoder_limit.h"

#include <spdlog/spdlog.h>

#include <algorithm>

namespace ocelli {

SessionLimit learn_session_limit(SessionLimit known, int open, bool refused) {
  // Other processes take and free decoders too, so the latest evidence holds.
  if (refused || open > known.sessions) return {open, refused};
  return known;
}

DecoderLimit::DecoderLimit(Device& device, int stated, SessionLimit known, std::function<void(int)> found)
    : device_(device),
      stated_(stated),
      found_(std::move(found)),
      whole_(stated > 0 ? SessionLimit{stated, true} : known),
      now_(whole_) {}

DecoderLimit::~DecoderLimit() {
  stop_.request_stop();
  set_load(0);
  wait();
}

Seconds DecoderLimit::rest_after(Seconds took, double load) {
  // The backlog is worked off in the time that is to spare, of which the last twentieth is never had.
  constexpr double unusable = 0.05;
  constexpr Seconds least{0.1};
  return load > 0 ? least + took * load / std::max(1 - unusable - load, unusable) : Seconds::zero();
}

void DecoderLimit::set_load(double load) {
  const bool ends = load > most_load_to_search && searching() && stop_.request_stop();
  if (ends) spdlog::info("the search for the limit on decoders ends, as it would hold up the cameras");
  const std::lock_guard lock(mutex_);
  load_ = load;
  load_changed_.notify_all();
}

void DecoderLimit::rest(Seconds took) {
  const Instant began = std::chrono::steady_clock::now();
  std::unique_lock lock(mutex_);
  while (std::chrono::steady_clock::now() - began < rest_after(took, load_)) {
    load_changed_.wait_until(lock, began + rest_after(took, load_));
  }
}

void DecoderLimit::search(Seconds time) {
  const std::lock_guard lock(mutex_);
  if (now_.exact || search_.valid() || time <= Seconds::zero()) return;
  search_ = std::async(std::launch::async, [this, time] { run(time); });
}

bool DecoderLimit::searching() const {
  const std::lock_guard lock(mutex_);
  return search_.valid() && search_.wait_for(Seconds::zero()) != std::future_status::ready;
}

void DecoderLimit::wait() const {
  std::unique_lock lock(mutex_);
  const auto search = search_;
  lock.unlock();
  if (search.valid()) search.wait();
}

SessionLimit DecoderLimit::update() {
  const DecoderUse use = device_.decoders().use();
  const std::lock_guard lock(mutex_);
  // An old refusal says nothing new, and would undo what has been seen since.
  const bool refused = use.limit > 0 && use.limit != refused_at_;
  refused_at_ = use.limit;
  now_ = learn_session_limit(now_, refused ? use.limit : use.decoders, refused);
  // More than at the refusal: whoever held the others has let go of them.
  if (!now_.exact && whole_.exact) now_ = {std::max(now_.sessions, whole_.sessions), true};
  // More are open for a moment while cameras make way for others, or if they are forced in.
  if (stated_ > 0) now_.sessions = std::min(now_.sessions, stated_);
  return now_;
}

void DecoderLimit::run(Seconds time) {
  auto probe = std::async(std::launch::async, [this] {
    return device_.decoders().probe_limit(stop_.get_token(), [this](Seconds took) { rest(took); });
  });
  if (probe.wait_for(time) != std::future_status::ready) stop_.request_stop();
  try {
    const int limit = probe.get();
    if (limit <= 0) return;
    spdlog::info("the driver allows {} hardware decoders on {}", limit, device_.info().name);
    {
      const std::lock_guard lock(mutex_);
      now_ = whole_ = {limit, true};
    }
    found_(limit);
  } catch (const Error& error) {
    spdlog::warn("the search for the limit on decoders failed: {}", error.what());
  }
}

}  // namespace ocelli

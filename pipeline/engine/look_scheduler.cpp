#include "pipeline/engine/look_scheduler.h"

#include <pthread.h>
#include <sys/resource.h>

#include <algorithm>
#include <utility>

namespace ocelli {
namespace {

// Frames that wait for a look may fill a quarter of a ring, and none is kept for one once it is half full.
// The rest is always there for frames on their way to analysis.
constexpr std::size_t held_part = 4;
constexpr std::size_t kept_part = 2;

std::array<std::size_t, 2> room_in(Device& device) {
  const auto room = [&](Memory memory) { return device.ring(memory).block().size() / held_part; };
  return {room(Memory::host), device.info().kind == DeviceKind::cpu ? 0 : room(Memory::device)};
}

struct Outcome {
  LookResults results;
  std::optional<Error> failure;
};

Outcome detect(Detector& detector, std::span<const LookQueue::Look> looks) {
  try {
    std::vector<LookJob> jobs(looks.size());
    std::ranges::transform(looks, jobs.begin(), &LookQueue::Look::job);
    return {detector.detect(jobs)};
  } catch (const Error& error) {
    return {.failure = error};
  } catch (const std::exception& error) {
    return {.failure = Error(ErrorCode::internal, error.what())};
  }
}

}  // namespace

LookScheduler::LookScheduler(Device& device, int niceness, std::function<void(const Error&)> failed)
    : detector_(*device.detector()),
      batch_(detector_.info().batch),
      failed_(std::move(failed)),
      queue_(room_in(device)),
      credit_(detector_.info().in_flight, Instant::clock::now()) {
  for (int i = 0; i < detector_.info().in_flight; ++i)
    pthread_setname_np(threads_.emplace_back([this, niceness] { work(niceness); }).native_handle(), "look");
}

bool LookScheduler::may_keep_frame(const FrameRing& ring) {
  return ring.used_bytes() <= ring.block().size() / kept_part;
}

void LookScheduler::submit(const Lane& lane, LookOrder order) {
  LookQueue::Ended ended;
  Lock lock(mutex_);
  if (stopping_) {
    lock.unlock();
    return order.answer({});
  }
  const Instant before = next_batch();
  queue_.add(lane, std::move(order), Instant::clock::now(), ended);
  if (next_batch() < before) changed_.notify_one();
  answer(ended, lock);
}

void LookScheduler::withdraw(const Lane& lane) {
  LookQueue::Ended ended;
  Lock lock(mutex_);
  queue_.withdraw(*lane, ended);
  answer(ended, lock);
}

bool LookScheduler::make_room(Memory memory) {
  LookQueue::Ended ended;
  Lock lock(mutex_);
  const bool made = queue_.miss_last(memory, ended);
  answer(ended, lock);
  return made;
}

// It also ends the orders that have waited too long while every thread was inside the detector.
void LookScheduler::allow(double allowance) {
  LookQueue::Ended ended;
  Lock lock(mutex_);
  const Instant now = Instant::clock::now();
  credit_.allow(allowance, now);
  queue_.expire(now, ended);
  changed_.notify_one();
  answer(ended, lock);
}

void LookScheduler::stop() {
  LookQueue::Ended ended;
  Lock lock(mutex_);
  stopping_ = true;
  queue_.withdraw_all(ended);
  changed_.notify_all();
  answer(ended, lock);
  lock.unlock();
  threads_.clear();
}

LookCounters LookScheduler::counters(const Lane& lane) const {
  const std::lock_guard lock(mutex_);
  return lane->counters;
}

LookScheduler::Totals LookScheduler::totals() const {
  const std::lock_guard lock(mutex_);
  return {queue_.counters(), busy_};
}

// Or when the oldest order is missed, if that is sooner.
Instant LookScheduler::next_batch() const {
  if (queue_.unfinished()) return {};
  const std::optional<Instant> oldest = queue_.oldest();
  if (!oldest) return Instant::max();
  const Instant gathered = queue_.waiting_looks() >= batch_ ? *oldest : *oldest + batch_wait;
  return std::clamp(credit_.available(), gathered, *oldest + LookQueue::patience);
}

void LookScheduler::work(int niceness) {
  // On Linux this concerns the calling thread alone. The idle class would let another process stop all looks.
  if (niceness > 0) setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + niceness);
  LookQueue::Ended ended;
  Lock lock(mutex_);
  while (!stopping_ || queue_.unfinished()) {
    const Instant now = Instant::clock::now();
    queue_.expire(now, ended);
    const Instant due = next_batch();
    if (!ended.empty()) {
      answer(ended, lock);
    } else if (due > now) {
      changed_.wait_until(lock, due);
    } else {
      run(queue_.take(batch_, credit_.available() <= now, now), lock, ended);
      answer(ended, lock);
    }
  }
}

void LookScheduler::run(const std::vector<LookQueue::Look>& looks, Lock& lock, LookQueue::Ended& ended) {
  // In advance, or every thread would start on the same last credit.
  const Seconds expected = per_look_ * looks.size();
  credit_.charge(expected, Instant::clock::now());
  if (next_batch() != Instant::max()) changed_.notify_one();
  lock.unlock();
  auto [results, failure] = detect(detector_, looks);
  // A clip must give the same results every time, or none.
  const bool fatal =
      failure && (failure->code() == ErrorCode::device_failed || looks.front().entry->order.waits);
  if (fatal) failed_(*failure);
  lock.lock();

  const Instant now = Instant::clock::now();
  credit_.charge(results.busy - expected, now);
  busy_ += results.busy;
  for (std::size_t i = 0; i < looks.size(); ++i)
    queue_.finish(looks[i], failure ? std::nullopt : std::optional(std::move(results.looks[i])), ended);
  if (!failure) {
    per_look_ = results.busy / looks.size();
    failures_.succeeded();
  } else if (!fatal) {
    failures_.failed(failure->what(), now);
  }
}

// An answer may hold the last reference to its camera, so it is also let go without the mutex.
void LookScheduler::answer(LookQueue::Ended& ended, Lock& lock) {
  if (ended.empty()) return;
  lock.unlock();
  for (const auto& entry : ended) std::exchange(entry->order.answer, nullptr)(std::move(entry->regions));
  ended.clear();
  lock.lock();
}

}  // namespace ocelli

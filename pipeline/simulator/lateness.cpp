#include "pipeline/simulator/lateness.h"

#include <algorithm>
#include <cmath>

namespace ocelli {
namespace {

// Bucket n reaches up to finest * 2^(n / buckets_per_doubling); the last has no limit.
constexpr Seconds finest{1e-4};
constexpr double buckets_per_doubling = 8;

std::int64_t second_of(Instant now) {
  return std::chrono::floor<std::chrono::seconds>(now.time_since_epoch()).count();
}

}  // namespace

void Lateness::record(Instant now, Seconds late, Fate fate) {
  const auto bucket =
      static_cast<std::size_t>(std::ceil(std::log2(std::max(late / finest, 1.0)) * buckets_per_doubling));
  const std::int64_t number = second_of(now);

  const std::lock_guard lock(mutex_);
  ++(fate == Fate::sent ? totals_.sent : totals_.dropped);
  Second& second = seconds_[number % std::ssize(seconds_)];
  if (second.number < number) second = {number};
  ++second.buckets[std::min(bucket, second.buckets.size() - 1)];
  second.max = std::max(second.max, late);
}

SimulatorStatus Lateness::status(Instant now) const {
  const std::lock_guard lock(mutex_);
  SimulatorStatus status = totals_;
  Buckets buckets{};
  std::uint64_t frames = 0;
  for (const Second& second : seconds_) {
    if (second.number <= second_of(now) - std::ssize(seconds_)) continue;
    status.lateness_max = std::max(status.lateness_max, second.max);
    for (std::size_t i = 0; i < buckets.size(); ++i) {
      buckets[i] += second.buckets[i];
      frames += second.buckets[i];
    }
  }
  std::size_t bucket = 0;
  for (std::uint64_t within = buckets[0]; within * 100 < frames * 99;) within += buckets[++bucket];
  const Seconds limit = finest * std::exp2(static_cast<double>(bucket) / buckets_per_doubling);
  status.lateness_p99 =
      bucket + 1 < buckets.size() ? std::min(limit, status.lateness_max) : status.lateness_max;
  return status;
}

}  // namespace ocelli

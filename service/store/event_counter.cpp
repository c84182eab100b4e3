#include "service/store/event_counter.h"

#include <algorithm>

namespace ocelli {
namespace {

constexpr std::int64_t block_size = 4096;

}  // namespace

std::int64_t EventCounter::count_after(std::int64_t sequence) {
  const std::lock_guard lock(mutex_);
  const auto kept = log_.read({.limit = 0});
  auto after = std::max(sequence, kept.oldest - 1);
  blocks_.erase(blocks_.begin(), blocks_.lower_bound(after));
  std::int64_t total = 0;
  while (after < kept.newest) {
    const auto last = std::min(kept.newest, (after / block_size + 1) * block_size);
    const auto known = blocks_.find(after);
    const auto count = known != blocks_.end() ? known->second : count_between(after, last);
    if (last - after == block_size) blocks_[after] = count;
    total += count;
    after = last;
  }
  return total;
}

std::int64_t EventCounter::count_between(std::int64_t after, std::int64_t last) {
  if (filter_.cameras.empty() && filter_.types.empty() && !filter_.start && !filter_.end) return last - after;
  auto query = filter_;
  query.after = after;
  query.before = last + 1;
  return log_.count(query);
}

}  // namespace ocelli

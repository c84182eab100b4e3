#include "service/store/event_counter.h"

#include <algorithm>

namespace ocelli {
namespace {

constexpr std::int64_t block_size = 4096;
constexpr int most_new_blocks = 32;  // in one call

}  // namespace

std::int64_t EventCounter::count(LogRange range) {
  const auto kept = log_.kept();
  const auto start = std::max(range.after, kept.oldest - 1);
  const auto end = std::min(range.through, kept.newest);
  if (filter_.cameras.empty() && filter_.types.empty() && filter_.classes.empty())
    return std::max<std::int64_t>(0, end - start);

  const std::lock_guard lock(mutex_);
  blocks_.erase(blocks_.begin(), blocks_.lower_bound(kept.oldest - 1));
  std::int64_t total = 0;
  int new_blocks = 0;
  for (auto after = start; after < end;) {
    const auto last = std::min(end, (after / block_size + 1) * block_size);
    if (last - after < block_size) {
      total += count_between(after, last);
    } else if (const auto known = blocks_.find(after); known != blocks_.end()) {
      total += known->second;
    } else if (++new_blocks > most_new_blocks) {
      return total * (end - start) / (after - start);
    } else {
      total += blocks_[after] = count_between(after, last);
    }
    after = last;
  }
  return total;
}

std::int64_t EventCounter::count_between(std::int64_t after, std::int64_t last) {
  auto query = filter_;
  query.after = after;
  query.before = last + 1;
  return log_.count(query);
}

}  // namespace ocelli

#pragma once

#include <algorithm>
#include <atomic>
#include <future>
#include <vector>

namespace ocelli::cpu {

// Calls `task` with 0 to count - 1, starting them in that order, on up to `threads` threads, of which the
// caller's is one. The others last only for this call. What a task throws passes through.
template <typename Task>
void share_out(int count, int threads, const Task& task) {
  std::atomic<int> next = 0;
  const auto work = [&] {
    for (int i = next++; i < count; i = next++) task(i);
  };
  std::vector<std::future<void>> others(std::max(std::min(threads, count) - 1, 0));
  for (auto& other : others) other = std::async(std::launch::async, work);
  work();
  for (auto& other : others) other.get();
}

}  // namespace ocelli::cpu

#pragma once

#include <chrono>
#include <thread>

namespace ocelli::testing {

// Polls until `condition` holds. The limit only ends a test that has failed, so it is generous.
template <typename Condition>
bool eventually(Condition condition, std::chrono::seconds limit = std::chrono::seconds(60)) {
  const auto deadline = std::chrono::steady_clock::now() + limit;
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  return true;
}

}  // namespace ocelli::testing

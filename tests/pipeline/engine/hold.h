#pragma once

#include <condition_variable>
#include <mutex>

namespace ocelli::testing {

// Stops the threads that pass it while it is on, in place of work that takes time. Any thread may call it.
class Hold {
 public:
  void set(bool on) {
    const std::lock_guard lock(mutex_);
    on_ = on;
    changed_.notify_all();
  }
  void pass() {
    std::unique_lock lock(mutex_);
    ++inside_;
    changed_.wait(lock, [this] { return !on_; });
    --inside_;
  }
  int held() {
    const std::lock_guard lock(mutex_);
    return inside_;
  }
  bool holds_one() { return held() > 0; }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  bool on_ = false;
  int inside_ = 0;
};

}  // namespace ocelli::testing

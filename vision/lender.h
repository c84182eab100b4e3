#pragma once

#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <vector>

namespace ocelli {

// Lends each of a few things to one thread at a time. It must outlive its loans.
template <typename Thing>
class Lender {
 public:
  using Loan = std::unique_ptr<Thing, std::function<void(Thing*)>>;

  void add(std::unique_ptr<Thing> thing) {
    const std::lock_guard lock(mutex_);
    free_.push_back(std::move(thing));
    returned_.notify_one();
  }

  // Waits for one. The latest to come back goes out first, so that the others stay untouched.
  Loan borrow() {
    std::unique_lock lock(mutex_);
    returned_.wait(lock, [&] { return !free_.empty(); });
    Loan loan(free_.back().release(), [this](Thing* thing) { add(std::unique_ptr<Thing>(thing)); });
    free_.pop_back();
    return loan;
  }

 private:
  std::mutex mutex_;  // taken last
  std::condition_variable returned_;
  std::vector<std::unique_ptr<Thing>> free_;
};

}  // namespace ocelli

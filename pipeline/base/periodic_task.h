#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <string>
#include <thread>

#include "pipeline/base/failure_log.h"
#include "vision/time.h"

namespace ocelli {

// Repeats a step on a thread of its own: at once, after every `interval`, and when woken. A step that throws
// goes to a FailureLog. Any thread may call it.
class PeriodicTask {
 public:
  using Step = std::function<void(const std::stop_token&)>;

  // `failure` opens the line in the log.
  PeriodicTask(std::string failure, Seconds interval, Step step);

  void wake();
  // Does not wait for a step under way, as the destructor does. One that it was woken for is still taken.
  void stop() { thread_.request_stop(); }

 private:
  void run(const std::stop_token& stop);

  FailureLog failures_;  // of the thread
  const Seconds interval_;
  const Step step_;
  std::mutex mutex_;  // for `woken_`; taken last
  std::condition_variable_any wakes_;
  bool woken_ = false;
  std::jthread thread_;
};

}  // namespace ocelli

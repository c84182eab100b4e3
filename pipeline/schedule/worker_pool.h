#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

namespace ocelli {

// A fixed set of threads that start tasks in the order posted. Those who post keep the queue bounded: a
// camera has at most one task in it. Any thread may post. Destruction finishes every task first, also those
// posted meanwhile.
class WorkerPool {
 public:
  // `name` shows in top and in debuggers: at most 15 characters.
  WorkerPool(const std::string& name, int threads);
  ~WorkerPool();

  // The task must not throw.
  void post(std::function<void()> task);

 private:
  void work();

  std::mutex mutex_;  // taken last: tasks run without it
  std::condition_variable posted_;
  std::deque<std::function<void()>> tasks_;
  bool stopping_ = false;
  std::vector<std::jthread> threads_;
};

}  // namespace ocelli

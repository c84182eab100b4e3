#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "vision/time.h"

namespace ocelli {

// A fixed set of threads that start tasks by falling rank, and those of one rank in the order posted. Those
// who post keep the queue bounded: a camera has at most one task in it. Any thread may post. Destruction
// finishes every task first, also those posted meanwhile.
class WorkerPool {
 public:
  // A step of a task must not throw. One that would have to wait says so instead, and is tried again.
  enum class Step { waiting, more, last };
  using Steps = std::function<Step()>;
  // From this niceness on, a thread gives way to any other at once, and may get next to no time.
  static constexpr int idle = 10;

  // `name` shows in top and in debuggers: at most 15 characters. A thread has up to `depth` tasks under way,
  // and does one step of each in turn. Its nice value is `niceness` above the process's.
  WorkerPool(const std::string& name, int threads, int depth = 1, int niceness = 0);
  ~WorkerPool();

  // The task must not throw.
  void post(std::function<void()> task, std::int64_t rank = 0);
  void post_steps(Steps task, std::int64_t rank = 0);
  // Calls `work` for each index under `count`, in runs of at least `grain`, on this thread, which is not the
  // pool's, and on those of the pool that are free in time. Returns when all are done. `work` must not throw.
  void share(std::size_t count, std::size_t grain, const std::function<void(std::size_t)>& work);
  // Whether a task waits or is under way.
  bool busy() const;
  // What its threads have spent on a core so far.
  Seconds cpu_time();
  bool has_waiting() const { return has_tasks_.load(std::memory_order_relaxed); }

 private:
  struct Task {
    std::int64_t rank = 0;
    std::uint64_t number = 0;
    Steps step;

    bool operator<(const Task& other) const {
      return rank != other.rank ? rank < other.rank : number > other.number;
    }
  };

  void work();
  bool take_steps(std::vector<Steps>& under_way) const;
  // These expect the mutex to be held.
  void pause(std::unique_lock<std::mutex>& lock, std::size_t room);
  void take_tasks(std::vector<Steps>& under_way);

  const std::size_t depth_;
  mutable std::mutex mutex_;  // taken last: tasks run without it
  std::condition_variable posted_;
  std::vector<Task> tasks_;              // a heap
  std::atomic<bool> has_tasks_ = false;  // a hint, which is read without the mutex
  std::uint64_t posts_ = 0;
  std::size_t working_ = 0;        // threads with a task under way
  std::size_t promised_room_ = 0;  // of threads that pause, and look for tasks after that
  bool stopping_ = false;
  std::vector<std::jthread> threads_;
};

}  // namespace ocelli

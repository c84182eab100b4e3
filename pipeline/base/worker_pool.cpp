#include "pipeline/base/worker_pool.h"

#include <pthread.h>
#include <sched.h>
#include <sys/resource.h>

#include <algorithm>
#include <latch>
#include <memory>
#include <utility>

#include "vision/cpu_time.h"

namespace ocelli {
namespace {

// On Linux both concern the calling thread alone. A nice thread still runs out its slice while a thread that
// has just woken waits, and one of the idle class does not. Some sandboxes have only nice values.
void yield_to_others(int niceness) {
  setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + niceness);
  if (niceness < WorkerPool::idle) return;
  const sched_param none{};
  sched_setscheduler(0, SCHED_IDLE, &none);
}

}  // namespace

WorkerPool::WorkerPool(const std::string& name, int threads, int depth, int niceness) : depth_(depth) {
  for (int i = 0; i < threads; ++i) {
    std::jthread& thread = threads_.emplace_back([this, niceness] {
      if (niceness > 0) yield_to_others(niceness);
      work();
    });
    pthread_setname_np(thread.native_handle(), name.c_str());
  }
}

Seconds WorkerPool::cpu_time() {
  Seconds sum{};
  for (std::jthread& thread : threads_) {
    if (clockid_t clock{}; pthread_getcpuclockid(thread.native_handle(), &clock) == 0)
      sum += cpu_time_of(clock);
  }
  return sum;
}

WorkerPool::~WorkerPool() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  posted_.notify_all();
}

void WorkerPool::post(std::function<void()> task, std::int64_t rank) {
  post_steps(
      [run = std::move(task)] {
        run();
        return Step::last;
      },
      rank);
}

void WorkerPool::post_steps(Steps task, std::int64_t rank) {
  std::unique_lock lock(mutex_);
  tasks_.push_back({rank, posts_++, std::move(task)});
  std::push_heap(tasks_.begin(), tasks_.end());
  has_tasks_.store(true, std::memory_order_relaxed);
  // Waking a thread costs two system calls, and one that pauses is about to come anyway.
  if (tasks_.size() <= promised_room_) return;
  lock.unlock();
  posted_.notify_one();
}

bool WorkerPool::busy() const {
  const std::lock_guard lock(mutex_);
  return working_ > 0 || !tasks_.empty();
}

void WorkerPool::share(std::size_t count, std::size_t grain, const std::function<void(std::size_t)>& work) {
  const std::size_t runs = std::clamp<std::size_t>(count / grain, 1, threads_.size() + 1);
  struct Progress {
    explicit Progress(std::size_t all) : done(static_cast<std::ptrdiff_t>(all)) {}
    std::latch done;
    std::atomic<std::size_t> taken = 0;
  };
  // A thread that wakes late finds every run taken, and touches nothing else.
  const auto progress = std::make_shared<Progress>(runs);
  const auto take_runs = [progress, runs, count, &work] {
    for (std::size_t run = progress->taken++; run < runs; run = progress->taken++) {
      for (std::size_t i = count * run / runs; i < count * (run + 1) / runs; ++i) work(i);
      progress->done.count_down();
    }
  };
  for (std::size_t other = 1; other < runs; ++other) post(take_runs);
  take_runs();
  progress->done.wait();
}

void WorkerPool::work() {
  std::vector<Steps> under_way;
  std::unique_lock lock(mutex_);
  while (true) {
    posted_.wait(lock, [this] { return stopping_ || !tasks_.empty(); });
    if (tasks_.empty()) return;
    ++working_;
    for (take_tasks(under_way); !under_way.empty(); take_tasks(under_way)) {
      lock.unlock();
      const bool all_wait = take_steps(under_way);
      lock.lock();
      if (all_wait && (tasks_.empty() || under_way.size() == depth_)) pause(lock, depth_ - under_way.size());
    }
    --working_;
  }
}

// Until it has cause to look for more tasks. Returns whether that is because all of these wait.
bool WorkerPool::take_steps(std::vector<Steps>& under_way) const {
  while (true) {
    bool all_wait = true;
    for (Steps& task : under_way) {
      const Step step = task();
      all_wait = all_wait && step == Step::waiting;
      if (step == Step::last) task = nullptr;
    }
    std::erase(under_way, nullptr);
    const bool takes_more = under_way.size() < depth_ && has_tasks_.load(std::memory_order_relaxed);
    if (all_wait || under_way.empty() || takes_more) return all_wait;
  }
}

void WorkerPool::pause(std::unique_lock<std::mutex>& lock, std::size_t room) {
  promised_room_ += room;
  lock.unlock();
  // About what a hardware decoder takes for a small picture.
  std::this_thread::sleep_for(std::chrono::microseconds(300));
  lock.lock();
  promised_room_ -= room;
}

void WorkerPool::take_tasks(std::vector<Steps>& under_way) {
  for (; !tasks_.empty() && under_way.size() < depth_; tasks_.pop_back()) {
    std::pop_heap(tasks_.begin(), tasks_.end());
    under_way.push_back(std::move(tasks_.back().step));
  }
  has_tasks_.store(!tasks_.empty(), std::memory_order_relaxed);
}

}  // namespace ocelli

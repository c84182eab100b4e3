#include "pipeline/schedule/worker_pool.h"

#include <pthread.h>

#include <algorithm>
#include <future>
#include <memory>

namespace ocelli {

WorkerPool::WorkerPool(const std::string& name, int threads) {
  for (int i = 0; i < threads; ++i) {
    pthread_setname_np(threads_.emplace_back([this] { work(); }).native_handle(), name.c_str());
  }
}

WorkerPool::~WorkerPool() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  posted_.notify_all();
}

void WorkerPool::post(std::function<void()> task, std::int64_t rank) {
  {
    const std::lock_guard lock(mutex_);
    tasks_.push_back({rank, posts_++, std::move(task)});
    std::push_heap(tasks_.begin(), tasks_.end());
  }
  posted_.notify_one();
}

void WorkerPool::share(std::size_t count, std::size_t grain, const std::function<void(std::size_t)>& work) {
  const std::size_t runs = std::clamp<std::size_t>(count / grain, 1, threads_.size() + 1);
  const auto run = [&](std::size_t number) {
    for (std::size_t i = count * number / runs; i < count * (number + 1) / runs; ++i) work(i);
  };
  std::vector<std::future<void>> others;
  for (std::size_t number = 1; number < runs; ++number) {
    const auto task = std::make_shared<std::packaged_task<void()>>([&run, number] { run(number); });
    others.push_back(task->get_future());
    post([task] { (*task)(); });
  }
  run(0);
  for (auto& other : others) other.get();
}

void WorkerPool::work() {
  while (true) {
    std::unique_lock lock(mutex_);
    posted_.wait(lock, [this] { return stopping_ || !tasks_.empty(); });
    if (tasks_.empty()) return;
    std::pop_heap(tasks_.begin(), tasks_.end());
    const std::function<void()> task = std::move(tasks_.back().run);
    tasks_.pop_back();
    lock.unlock();
    task();
  }
}

}  // namespace ocelli

#include "cpu/batch_queue.h"

#include <pthread.h>

#include <algorithm>

#include "cpu/analyser.h"
#include "cpu/camera_model.h"

namespace ocelli::cpu {

BatchQueue::BatchQueue(int threads) {
  for (int i = 0; i < threads; ++i) {
    threads_.emplace_back([this](const std::stop_token& stop) { work(stop); });
    pthread_setname_np(threads_.back().native_handle(), "ocelli-analyse");
  }
}

void BatchQueue::submit(std::span<const FrameJob> jobs, Scope scope) {
  if (jobs.empty()) throw Error(ErrorCode::internal, "a batch needs at least one frame");
  if (submitted_ - collected_ == in_flight)
    throw Error(ErrorCode::internal, "too many batches are in flight");
  Batch& batch = batches_[submitted_ % in_flight];
  batch.jobs.assign(jobs.begin(), jobs.end());
  batch.results.resize(jobs.size());
  batch.turns.resize(jobs.size());
  std::ranges::transform(jobs, batch.turns.begin(), [](const FrameJob& job) {
    return static_cast<CameraModel*>(job.model)->next_turn();
  });
  batch.scope = scope;
  batch.next_job = 0;
  batch.timings = {};
  batch.failure.clear();
  {
    const std::lock_guard lock(mutex_);
    ++submitted_;
  }
  submitted_signal_.notify_all();
}

bool BatchQueue::finished() {
  const std::lock_guard lock(mutex_);
  return oldest_is_done();
}

void BatchQueue::collect(BatchResult& result) {
  if (collected_ == submitted_) throw Error(ErrorCode::internal, "no batch is in flight");
  std::unique_lock lock(mutex_);
  done_signal_.wait(lock, [this] { return oldest_is_done(); });
  Batch& batch = batches_[collected_++ % in_flight];
  lock.unlock();

  if (!batch.failure.empty())
    throw Error(ErrorCode::device_failed, "analysis on the CPU failed: " + batch.failure);
  std::swap(result.frames, batch.results);
  for (FrameResult& stale : batch.results) stale.pictures.reset();
  result.timings = batch.timings;
  // Idle threads were free for another batch, so a batch costs the device its share of all of them.
  for (const Seconds stage : batch.timings.stages) result.timings.busy += stage / threads_.size();
}

bool BatchQueue::oldest_is_done() const {
  return collected_ < taken_ && batches_[collected_ % in_flight].workers == 0;
}

void BatchQueue::work(const std::stop_token& stop) {
  Analyser analyser;
  std::unique_lock lock(mutex_);
  while (submitted_signal_.wait(lock, stop, [this] { return taken_ < submitted_; })) {
    const std::uint64_t number = taken_;
    Batch& batch = batches_[number % in_flight];
    ++batch.workers;
    lock.unlock();
    BatchTimings timings;
    take_jobs(batch, analyser, timings);
    lock.lock();
    taken_ = std::max(taken_, number + 1);
    for (std::size_t i = 0; i < timings.stages.size(); ++i) batch.timings.stages[i] += timings.stages[i];
    if (--batch.workers == 0) done_signal_.notify_one();
  }
}

// Waiting for a turn cannot deadlock: the frame before is in an earlier batch, so it already has a thread.
void BatchQueue::take_jobs(Batch& batch, Analyser& analyser, BatchTimings& timings) {
  for (std::size_t i = batch.next_job++; i < batch.jobs.size(); i = batch.next_job++) {
    auto& model = static_cast<CameraModel&>(*batch.jobs[i].model);
    model.wait_for_turn(batch.turns[i]);
    try {
      analyser.analyse(batch.jobs[i], batch.scope, batch.results[i], timings);
    } catch (const std::exception& error) {
      const std::lock_guard lock(mutex_);
      batch.failure = error.what();
    }
    model.end_turn();
  }
}

}  // namespace ocelli::cpu

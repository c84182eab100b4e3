#pragma once

#include <array>
#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <span>
#include <string>
#include <thread>
#include <vector>

#include "vision/device.h"

namespace ocelli::cpu {

class Analyser;

// Runs batches on a fixed pool, a frame to a thread. Threads with nothing left to take in one batch start on
// the next. One thread at a time may call it; the calls are Device's.
class BatchQueue {
 public:
  // A batch holds a quarter as many 4K frames as there are threads.
  static constexpr int in_flight = 4;

  explicit BatchQueue(int threads);

  void submit(std::span<const FrameJob> jobs, Scope scope);
  bool finished();
  void collect(BatchResult& result);

 private:
  struct Batch {
    std::vector<FrameJob> jobs;
    std::vector<std::uint32_t> turns;  // of each job at its model
    std::vector<FrameResult> results;
    Scope scope = Scope::whole_analysis;
    std::atomic<std::size_t> next_job = 0;
    // Under the mutex.
    int workers = 0;
    BatchTimings timings;
    std::string failure;
  };

  void work(const std::stop_token& stop);
  void take_jobs(Batch& batch, Analyser& analyser, BatchTimings& timings);
  bool oldest_is_done() const;

  std::array<Batch, in_flight> batches_;  // batch n is at n % in_flight
  std::mutex mutex_;                      // nothing else is locked under it
  std::condition_variable_any submitted_signal_;
  std::condition_variable done_signal_;
  // Counts of batches: collected_ <= taken_ <= submitted_.
  std::uint64_t submitted_ = 0;
  std::uint64_t taken_ = 0;  // those whose every job has a thread
  std::uint64_t collected_ = 0;
  std::vector<std::jthread> threads_;  // last, so that they stop first
};

}  // namespace ocelli::cpu

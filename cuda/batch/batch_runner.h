#pragma once

#include <mutex>
#include <optional>

#include "cuda/batch/batch_plan.h"
#include "cuda/batch/fft_filter.h"
#include "cuda/batch/flight.h"
#include "cuda/batch/pinned_ring.h"

namespace ocelli::cuda {

// Takes batches through upload, compute and download, each on its own stream and ordered by events, so that
// one batch uploads while the one before computes. It allocates nothing after it is made. One thread at a
// time, but for fft().
class BatchRunner {
 public:
  BatchRunner(const BatchLimits& limits, PinnedRing& ring);

  const Stream& compute_stream() const { return compute_; }
  // Loads cuFFT the first time. Any thread may call it.
  const FftFilter& fft() const;

  void submit(std::span<const FrameJob> jobs, Scope scope);
  bool finished() const;
  void collect(BatchResult& result);

 private:
  void require_room(std::span<const FrameJob> jobs) const;
  void make_room_for_samples(std::span<const FrameJob> jobs);
  void compute(Flight& flight);
  Flight& flight(std::uint64_t number) const { return *flights_[number % flights_.size()]; }

  const BatchLimits limits_;
  PinnedRing& ring_;
  Stream upload_;
  Stream compute_;
  Stream download_;
  Workspace workspace_;
  BlockStatsRing samples_;
  BatchPlan plan_{workspace_, samples_};
  // One more than can be in flight, so that the events of the batch before the oldest are still there to
  // compare with.
  std::vector<std::unique_ptr<Flight>> flights_;
  std::uint64_t submitted_ = 0;
  std::uint64_t collected_ = 0;

  mutable std::mutex fft_mutex_;
  mutable std::optional<FftFilter> fft_;
};

}  // namespace ocelli::cuda

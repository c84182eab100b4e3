#include "cuda/batch/batch_runner.h"

#include <algorithm>

#include "cuda/batch/picture_download.h"
#include "vision/error.h"

namespace ocelli::cuda {

BatchRunner::BatchRunner(const BatchLimits& limits, PinnedRing& ring)
    : limits_(limits), ring_(ring), workspace_(limits), samples_(limits.frames) {
  const std::size_t table_bytes = plan_.table_bytes(limits.frames);
  for (int i = 0; i <= limits.in_flight; ++i)
    flights_.push_back(std::make_unique<Flight>(table_bytes, limits.frames));
}

const FftFilter& BatchRunner::fft() const {
  const std::lock_guard lock(fft_mutex_);
  if (!fft_) fft_.emplace(compute_.get());
  return *fft_;
}

void BatchRunner::require_room(std::span<const FrameJob> jobs) const {
  std::int64_t pixels = 0;
  for (const FrameJob& job : jobs) pixels += batch_pixels(job.model->shape());
  if (jobs.empty() || std::ssize(jobs) > limits_.frames || pixels > limits_.pixels ||
      static_cast<int>(submitted_ - collected_) == limits_.in_flight) {
    throw Error(ErrorCode::internal, "a batch is outside the device's limits");
  }
}

void BatchRunner::make_room_for_samples(std::span<const FrameJob> jobs) {
  const std::size_t wanted = std::ranges::count(jobs, true, &FrameJob::block_stats);
  for (std::uint64_t oldest = collected_; samples_.room() < wanted; ++oldest) flight(oldest).land(samples_);
}

void BatchRunner::submit(std::span<const FrameJob> jobs, Scope scope) {
  require_room(jobs);
  make_room_for_samples(jobs);
  Flight& next = flight(submitted_);
  next.frames = jobs.size();
  next.scope = scope;

  plan_.start(scope);
  for (const FrameJob& job : jobs) plan_.add(job, ring_.reach(job.frame));
  TableWriter tables(next.host_tables.data(), next.device_tables.data());
  plan_.seal(tables);
  next.sampled_jobs = plan_.sampled_jobs;

  next.upload_start.record(upload_.get());
  upload_.copy(next.device_tables.data(), next.host_tables.data(), tables.bytes());
  next.upload_bytes = ring_.upload(jobs, upload_);
  next.end_of(Stage::upload).record(upload_.get());

  compute(next);

  download_.follow(next.end_of(next.computed.back()));
  if (scope == Scope::whole_analysis) {
    download_.copy(next.host_results.data(), next.device_results.data(),
                   ResultBlock{.frames = next.frames}.bytes());
  }
  next.end_of(Stage::download).record(download_.get());
  ++submitted_;

  // Pictures are rare, and waiting for them here lets every batch use the same workspace.
  for (const PictureSites& sites : plan_.pictures) {
    next.pictures.emplace_back(
        sites.job, std::make_shared<Pictures>(download_pictures(jobs[sites.job], sites, download_)));
  }
}

void BatchRunner::compute(Flight& flight) {
  cudaStream_t stream = compute_.get();
  const ResultBlock results{flight.device_results.data(), flight.frames};
  flight.computed.clear();
  if (flight.scope == Scope::whole_analysis) compute_.clear(results.start, results.counter_bytes());
  compute_.follow(flight.end_of(Stage::upload));
  flight.compute_start.record(stream);
  plan_.launch(results, plan_.needs_fft() ? &fft() : nullptr, stream, [&](Stage stage) {
    flight.end_of(stage).record(stream);
    flight.computed.push_back(stage);
  });
}

bool BatchRunner::finished() const {
  return collected_ < submitted_ && flight(collected_).end_of(Stage::download).reached();
}

void BatchRunner::collect(BatchResult& result) {
  if (collected_ == submitted_) throw Error(ErrorCode::internal, "no batch is in flight");
  Flight& oldest = flight(collected_);
  oldest.land(samples_);
  oldest.read_results(result.frames);
  result.timings = oldest.timings(collected_ > 0 ? &flight(collected_ - 1) : nullptr);
  ++collected_;
}

}  // namespace ocelli::cuda

#include "cuda/batch/batch_runner.h"

#include <algorithm>

#include "cuda/batch/picture_download.h"
#include "cuda/kernels/hysteresis.h"
#include "cuda/kernels/morphology.h"
#include "vision/error.h"

namespace ocelli::cuda {

BatchRunner::BatchRunner(const BatchLimits& limits, PinnedRing& ring)
    : limits_(limits), ring_(ring), workspace_(limits), surveys_(limits.frames) {
  const std::size_t table_bytes =
      BatchPlan::frame_table_bytes * limits.frames + BatchPlan::table_padding_bytes;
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

void BatchRunner::make_room_for_surveys(std::span<const FrameJob> jobs) {
  const std::size_t wanted = std::ranges::count(jobs, true, &FrameJob::survey);
  for (std::uint64_t oldest = collected_; surveys_.room() < wanted; ++oldest) flight(oldest).land(surveys_);
}

void BatchRunner::submit(std::span<const FrameJob> jobs, Scope scope) {
  require_room(jobs);
  make_room_for_surveys(jobs);
  Flight& next = flight(submitted_);
  next.frames = jobs.size();
  next.scope = scope;

  plan_.start(scope);
  for (const FrameJob& job : jobs) plan_.add(job, ring_.reach(job.frame));
  TableWriter tables(next.host_tables.data(), next.device_tables.data());
  plan_.seal(tables);
  next.surveyed_jobs = plan_.surveyed_jobs;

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
  const auto ended = [&](Stage stage) {
    flight.end_of(stage).record(stream);
    flight.computed.push_back(stage);
  };
  const ResultBlock results{flight.device_results.data(), flight.frames};
  flight.computed.clear();
  if (flight.scope == Scope::whole_analysis) compute_.clear(results.start, results.counter_bytes());
  compute_.follow(flight.end_of(Stage::upload));
  flight.compute_start.record(stream);

  if (plan_.shrinks.work().count > 0 || plan_.thumbnails.work().count > 0) {
    shrink(plan_.shrinks.work(), stream);
    make_thumbnails(plan_.thumbnails.work(), stream);
    ended(Stage::shrink);
  }
  if (plan_.filters()) {
    filter();
    ended(Stage::filter);
  }
  update_adaptive(plan_.adaptive_models.work(), stream);
  update_mog2(plan_.mog2_models.work(), stream);
  update_robust(plan_.robust_models.work(), stream);
  ended(Stage::background);
  if (flight.scope == Scope::background_only) return;

  const Work<PlaneTask>& planes = plan_.planes.work();
  find_ridges_l1(plan_.l1_ridges.work(), stream);
  find_ridges_l2(plan_.l2_ridges.work(), stream);
  follow_edges(planes, workspace_.weak.data(), workspace_.edges.data(),
               workspace_.forest(results.listed_edge_words()), results.counts(), stream);
  ended(Stage::edges);
  open_and_close(planes, workspace_.raw_mask.data(), workspace_.mask.data(), stream);
  clear_ignored(plan_.ignores.work(), stream);
  ended(Stage::morphology);
  const BlobScratch scratch{workspace_.forest(results.listed_mask_words()), workspace_.extents.data(),
                            workspace_.roots.data()};
  find_blobs(planes, workspace_.mask.data(), scratch, results.counts(), results.blobs(), stream);
  take_surveys(plan_.surveys.work(), stream);
  ended(Stage::blobs);
}

void BatchRunner::filter() {
  for (int path = 0; path < direct_filter_paths; ++path) {
    filter_directly(static_cast<FilterPath>(path), plan_.direct_filters.at(path).work(), compute_.get());
  }
  if (!plan_.fft_filters.empty()) fft().filter(plan_.fft_filters);
}

bool BatchRunner::finished() const {
  return collected_ < submitted_ && flight(collected_).end_of(Stage::download).reached();
}

void BatchRunner::collect(BatchResult& result) {
  if (collected_ == submitted_) throw Error(ErrorCode::internal, "no batch is in flight");
  Flight& oldest = flight(collected_);
  oldest.land(surveys_);
  oldest.read_results(result.frames);
  result.timings = oldest.timings(collected_ > 0 ? &flight(collected_ - 1) : nullptr);
  ++collected_;
}

}  // namespace ocelli::cuda

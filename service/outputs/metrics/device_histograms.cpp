#include "service/outputs/metrics/device_histograms.h"

#include "service/outputs/metrics/scrape.h"

namespace ocelli {

using Buckets = prometheus::Histogram::BucketBoundaries;

DeviceHistograms::DeviceHistograms()
    : latency_(Buckets{0.002, 0.005, 0.01, 0.02, 0.035, 0.05, 0.075, 0.1, 0.15, 0.2, 0.5, 1, 2, 5}),
      batch_frames_(Buckets{1, 2, 4, 8, 16, 32, 64, 128, 256, 512}) {
  while (stages_.size() < stage_names.size())
    stages_.emplace_back(Buckets{1e-5, 3e-5, 1e-4, 3e-4, 1e-3, 3e-3, 1e-2, 3e-2, 0.1, 0.3, 1});
}

void DeviceHistograms::observe_batch(int frames, const BatchTimings& timings) {
  batch_frames_.Observe(frames);
  for (std::size_t i = 0; i < stages_.size(); ++i) {
    // A stage that the batch did not need would only pull the quantiles down.
    if (const double seconds = timings.stages.at(i).count(); seconds > 0) stages_[i].Observe(seconds);
  }
}

void DeviceHistograms::add_to(Scrape& scrape, const std::string& device_id) const {
  scrape.add_series("ocelli_frame_latency_seconds", {device_id}).histogram = latency_.Collect().histogram;
  scrape.add_series("ocelli_batch_frames", {device_id}).histogram = batch_frames_.Collect().histogram;
  for (std::size_t i = 0; i < stages_.size(); ++i)
    scrape.add_series("ocelli_stage_duration_seconds", {device_id, stage_names.at(i)}).histogram =
        stages_[i].Collect().histogram;
}

}  // namespace ocelli

#include "service/outputs/metrics/device_histograms.h"

#include <algorithm>

namespace ocelli {
namespace {

using Buckets = prometheus::Histogram::BucketBoundaries;

auto& family(prometheus::Registry& registry, const char* name, const char* help) {
  return prometheus::BuildHistogram().Name(name).Help(help).Register(registry);
}

}  // namespace

DeviceHistograms::DeviceHistograms(const std::string& device_id)
    : latency_(family(registry_, "ocelli_frame_latency_seconds", "From the arrival of a frame to its result.")
                   .Add({{"device", device_id}},
                        Buckets{0.002, 0.005, 0.01, 0.02, 0.035, 0.05, 0.075, 0.1, 0.15, 0.2, 0.5, 1, 2, 5})),
      batch_frames_(family(registry_, "ocelli_batch_frames", "Frames in a batch.")
                        .Add({{"device", device_id}}, Buckets{1, 2, 4, 8, 16, 32, 64, 128, 256, 512})) {
  auto& durations = family(registry_, "ocelli_stage_duration_seconds", "The time of one stage of one batch.");
  for (std::size_t i = 0; i < stages_.size(); ++i) {
    stages_.at(i) = &durations.Add({{"device", device_id}, {"stage", std::string(stage_names.at(i))}},
                                   Buckets{1e-5, 3e-5, 1e-4, 3e-4, 1e-3, 3e-3, 1e-2, 3e-2, 0.1, 0.3, 1});
  }
}

void DeviceHistograms::observe_batch(int frames, const BatchTimings& timings) {
  batch_frames_.Observe(frames);
  for (std::size_t i = 0; i < stages_.size(); ++i) {
    // A stage that the batch did not need would only pull the quantiles down.
    if (const double seconds = timings.stages.at(i).count(); seconds > 0) stages_.at(i)->Observe(seconds);
  }
}

void DeviceHistograms::collect_into(std::vector<prometheus::MetricFamily>& families) const {
  for (auto& own : registry_.Collect()) {
    const auto found = std::ranges::find(families, own.name, &prometheus::MetricFamily::name);
    if (found == families.end()) {
      families.push_back(std::move(own));
    } else {
      found->metric.insert(found->metric.end(), own.metric.begin(), own.metric.end());
    }
  }
}

}  // namespace ocelli

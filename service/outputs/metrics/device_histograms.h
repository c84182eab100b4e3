#pragma once

#include <prometheus/histogram.h>
#include <prometheus/registry.h>

#include <array>
#include <string>
#include <vector>

#include "vision/device.h"

namespace ocelli {

// The distributions that totals read at a scrape cannot give. Any thread may call it.
class DeviceHistograms {
 public:
  explicit DeviceHistograms(const std::string& device_id);

  void observe_batch(int frames, const BatchTimings& timings);
  void observe_latency(Seconds latency) { latency_.Observe(latency.count()); }

  // Its series join those of other devices, as a scrape may name a family only once.
  void collect_into(std::vector<prometheus::MetricFamily>& families) const;

 private:
  prometheus::Registry registry_;
  prometheus::Histogram& latency_;
  prometheus::Histogram& batch_frames_;
  std::array<prometheus::Histogram*, stage_names.size()> stages_{};
};

}  // namespace ocelli

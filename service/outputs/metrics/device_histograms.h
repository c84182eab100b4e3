#pragma once

#include <prometheus/histogram.h>

#include <deque>
#include <string>

#include "vision/device.h"

namespace ocelli {

class Scrape;

// The distributions that totals read at a scrape cannot give. Any thread may call it.
class DeviceHistograms {
 public:
  DeviceHistograms();

  void observe_batch(int frames, const BatchTimings& timings);
  void observe_latency(Seconds latency) { latency_.Observe(latency.count()); }

  void add_to(Scrape& scrape, const std::string& device_id) const;

 private:
  prometheus::Histogram latency_;
  prometheus::Histogram batch_frames_;
  std::deque<prometheus::Histogram> stages_;
};

}  // namespace ocelli

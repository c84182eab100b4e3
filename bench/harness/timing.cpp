#include "bench/harness/timing.h"

#include <algorithm>

namespace ocelli::bench {

double median(std::vector<double> samples) {
  std::ranges::sort(samples);
  return (samples.at((samples.size() - 1) / 2) + samples.at(samples.size() / 2)) / 2;
}

double seconds_each(Seconds cell, const std::function<void(std::int64_t)>& run) {
  const Instant start = Instant::clock::now();
  std::vector<double> samples;
  for (std::int64_t units = 1; samples.size() < samples_per_cell;) {
    const Instant before = Instant::clock::now();
    run(units);
    const Instant after = Instant::clock::now();
    if (samples.empty() && after - before < cell / (2 * samples_per_cell)) {
      units *= 2;
      continue;
    }
    samples.push_back(Seconds(after - before).count() / static_cast<double>(units));
    if (after - start > cell * longest_cell) break;
  }
  return median(samples);
}

}  // namespace ocelli::bench

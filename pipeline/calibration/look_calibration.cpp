#include <spdlog/spdlog.h>

#include <algorithm>
#include <future>

#include "pipeline/calibration/measurements.h"
#include "pipeline/calibration/samples.h"
#include "vision/cpu_time.h"

namespace ocelli {
namespace {

using Clock = std::chrono::steady_clock;

// Another process can only slow a round, so the best counts.
constexpr int rounds = 3;
constexpr Seconds round_time{0.1};
// A large model on the CPU gets no further round after this.
constexpr Seconds enough{1};

struct Work {
  double looks = 0;
  Seconds busy{};
};

// Every thread makes at least one call.
LookCosts time_round(Detector& detector, std::span<const LookJob> batch, Seconds time) {
  const Instant start = Clock::now();
  const Seconds cpu_before = process_cpu_time();
  const auto call = [&] {
    Work work;
    do {
      work.busy += detector.detect(batch).busy;
      work.looks += static_cast<double>(batch.size());
    } while (Clock::now() - start < time);
    return work;
  };
  std::vector<std::future<Work>> threads(detector.info().in_flight);
  for (auto& thread : threads) thread = std::async(std::launch::async, call);
  Work all;
  for (auto& thread : threads) {
    const Work work = thread.get();
    all.looks += work.looks;
    all.busy += work.busy;
  }
  return {.per_second = all.looks / Seconds(Clock::now() - start).count(),
          .busy_seconds = all.busy.count() / all.looks,
          .host_seconds = (process_cpu_time() - cpu_before).count() / all.looks};
}

}  // namespace

LookCosts measure_looks(Device& device) {
  Detector* const detector = device.detector();
  if (detector == nullptr) return {};
  const DetectorInfo& info = detector->info();
  // A small frame, since most cameras' frames are on the GPU already and an upload would be timed too.
  const Image picture = std::move(sample_pictures(small_sample, 1).front());
  const FrameSlot frame = device.ring(Memory::host).acquire(picture.layout());
  copy_frame(picture.view(), frame.view());
  const int side = std::min(small_sample.width, small_sample.height);
  const std::vector<LookJob> batch(info.batch, {frame.view(), {0, 0, side, side}});

  // The first calls also allocate what the detector keeps.
  time_round(*detector, batch, {});
  const Instant start = Clock::now();
  LookCosts best;
  for (int round = 0; round < rounds && Clock::now() - start < enough; ++round) {
    LookCosts costs = time_round(*detector, batch, round_time);
    // A core's time does not depend on what else the host does meanwhile, as the clock's does.
    if (device.info().kind == DeviceKind::cpu && costs.busy_seconds > 0) {
      costs.host_seconds = costs.busy_seconds;
      costs.per_second = info.in_flight / costs.busy_seconds;
    }
    if (costs.per_second > best.per_second) best = costs;
  }
  spdlog::debug("cost looks: per_second {:.4g} busy_seconds {:.4g} host_seconds {:.4g}", best.per_second,
                best.busy_seconds, best.host_seconds);
  return best;
}

}  // namespace ocelli

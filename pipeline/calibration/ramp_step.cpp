#include "pipeline/calibration/ramp_step.h"

#include <fmt/core.h>

#include <algorithm>
#include <thread>

#include "pipeline/calibration/host_usage.h"
#include "pipeline/calibration/measurements.h"
#include "pipeline/simulator/simulator.h"
#include "vision/host.h"

namespace ocelli {
namespace {

using Clock = std::chrono::steady_clock;

constexpr Seconds max_lateness{0.05};
constexpr Seconds warm_up{3};
constexpr Seconds connecting{30};
constexpr Seconds connecting_each{0.1};  // the driver opens one decoder at a time

struct Reading {
  Instant time = Clock::now();
  HostUsage host = host_usage();
  Seconds simulator_cpu{};
  EngineStatus engine;
  std::vector<CameraStatus> cameras;
};

RampStep step_between(const Reading& start, const Reading& end) {
  const Seconds elapsed = end.time - start.time;
  RampStep step{.cameras = end.engine.cameras, .real_time = end.engine.real_time};
  step.simulator_cores = (end.simulator_cpu - start.simulator_cpu) / elapsed;
  const double own = (end.host.cpu - start.host.cpu) / elapsed;
  step.service_cores = own - step.simulator_cores;
  if (end.host.idle_cpu > Seconds::zero()) {
    step.other_cores =
        std::max(0.0, host_limits().cores - own - (end.host.idle_cpu - start.host.idle_cpu) / elapsed);
  }
  step.busy = (end.engine.timings.busy - start.engine.timings.busy) / elapsed;
  for (std::size_t i = 0; i < end.cameras.size(); ++i) {
    const CameraStatus& camera = end.cameras[i];
    for (std::size_t reason = 0; reason < step.dropped.size(); ++reason) {
      step.dropped.at(reason) +=
          camera.frames.dropped.at(reason) - start.cameras[i].frames.dropped.at(reason);
    }
    if (camera.route == DecodeRoute::shared) ++step.shared;
    if (camera.route == DecodeRoute::software) ++step.software;
  }
  return step;
}

int analysing(const std::vector<CameraStatus>& cameras) {
  return static_cast<int>(std::ranges::count_if(cameras, [](const CameraStatus& camera) {
    return delivers_frames(camera.state) && camera.frames.analysed > 0;
  }));
}

}  // namespace

RampStep run_step(Device& device, const std::vector<AccessUnit>& clip, std::span<const DecoderPlan> plans,
                  const RampOptions& options) {
  const auto cameras = static_cast<int>(plans.size());
  const Simulator simulator(clip, {cameras, "127.0.0.1:0", options.window});
  FailureListener listener;
  // A camera's id is its place among the plans.
  Engine engine(
      device, listener,
      {.latency_budget = options.latency_budget,
       .window = options.window,
       .shedding = false,
       .gate = [plans](const StreamRequest& request) { return plans[std::stoul(request.camera)]; }});
  for (int i = 0; i < cameras; ++i) {
    engine.add({.id = std::to_string(i),
                .source = {simulator.uri(i + 1)},
                .decoder = options.decoder,
                .analysis = options.analysis});
  }

  // A phase lasts for `time`, unless `done` reaches 1 first.
  const auto phase = [&](std::string_view name, Seconds time, const std::function<double()>& done = {}) {
    const Instant start = Clock::now();
    for (double share = 0; share < 1 && Clock::now() - start < time;) {
      if (options.on_progress) options.on_progress(name, share);
      listener.wait(Seconds(0.1));
      share = done ? done() : (Clock::now() - start) / time;
    }
  };
  const auto read = [&] {
    return Reading{
        .simulator_cpu = simulator.cpu_time(), .engine = engine.status(), .cameras = engine.cameras()};
  };
  phase("connecting", connecting + cameras * connecting_each,
        [&] { return static_cast<double>(analysing(engine.cameras())) / cameras; });
  phase("warming up", warm_up);
  const Reading start = read();
  phase("measuring", options.window);
  // The engine judges whole seconds.
  phase("measuring", warm_up,
        [&] { return engine.status().real_time.verdict == Verdict::unknown ? 0.99 : 1; });
  const Reading end = read();

  RampStep step = step_between(start, end);
  step.simulator_lateness = simulator.status().lateness_p99;
  judge_step(step, std::min(analysing(start.cameras), analysing(end.cameras)));
  return step;
}

void judge_step(RampStep& step, int streaming) {
  step.outcome = step.real_time.verdict == Verdict::real_time ? StepOutcome::real_time : StepOutcome::behind;
  if (streaming < step.cameras) {
    step.outcome = StepOutcome::behind;
    step.real_time.reason = fmt::format("only {} of the cameras were analysed", streaming);
  }
  if (step.simulator_lateness > max_lateness) {
    step.outcome = StepOutcome::invalid;
    step.real_time.reason =
        fmt::format("the simulator sent frames {:.0f} ms late", 1e3 * step.simulator_lateness.count());
  }
}

}  // namespace ocelli

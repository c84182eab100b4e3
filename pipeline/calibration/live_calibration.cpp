#include <spdlog/spdlog.h>

#include <algorithm>
#include <atomic>
#include <deque>
#include <thread>

#include "pipeline/calibration/host_usage.h"
#include "pipeline/calibration/measurements.h"
#include "pipeline/calibration/samples.h"
#include "pipeline/engine/engine.h"
#include "pipeline/resources/cost_model.h"
#include "pipeline/simulator/simulator.h"
#include "pipeline/simulator/simulator_clip.h"
#include "vision/host.h"

namespace ocelli {
namespace {

using Clock = std::chrono::steady_clock;

constexpr Seconds patience{20};
constexpr Seconds settling{0.15};  // for the burst that follows a connection
constexpr Seconds metering{0.6};

void wait_until(const std::function<bool()>& done) {
  const auto end = Clock::now() + patience;
  while (!done()) {
    if (Clock::now() > end) throw Error(ErrorCode::unavailable, "cameras on loopback do not stream");
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
}

struct FrameSeconds {
  double simulator = 0;
  double rest = 0;  // of the process
};

FrameSeconds meter(const Simulator& simulator, const std::function<std::uint64_t()>& frames) {
  std::this_thread::sleep_for(settling);
  const std::uint64_t first = frames();
  const Seconds all = process_cpu_time();
  const Seconds sending = simulator.cpu_time();
  std::this_thread::sleep_for(metering);
  wait_until([&] { return frames() > first; });
  const auto count = static_cast<double>(frames() - first);
  const double sent = (simulator.cpu_time() - sending).count() / count;
  return {sent, std::max(0.0, (process_cpu_time() - all).count() / count - sent)};
}

// Of one camera, whose frames it adds to those of all.
struct CaptureCounter : CaptureListener {
  explicit CaptureCounter(std::atomic<std::uint64_t>& all) : frames(all) {}

  void on_state(CameraState, const std::string&) override {}
  void on_damaged_access_unit() override {}
  void on_access_unit(AccessUnit) override {
    ++frames;
    heard = true;
  }

  std::atomic<std::uint64_t>& frames;
  std::atomic<bool> heard = false;
};

struct CaptureRun {
  FrameSeconds seconds;
  double frame_bits = 0;
  double bytes = 0;  // a camera
  double descriptors = 0;
};

CaptureRun run_capture(Size size) {
  const int cameras = std::clamp(4 * host_threads(), 8, 64);
  const auto sample = calibration_sample(Codec::h264, size);
  const StreamInfo profile = profile_of(sample);
  const Simulator simulator(sample, {.cameras = cameras, .listen = "127.0.0.1:0"});
  std::atomic<std::uint64_t> frames = 0;
  std::deque<CaptureCounter> counters;
  CaptureSupervisor supervisor;
  const double bytes = held_bytes();
  const double descriptors = host_usage().descriptors;
  std::vector<std::unique_ptr<Capture>> captures;
  for (int i = 1; i <= cameras; ++i) {
    captures.push_back(supervisor.open({simulator.uri(i)}, counters.emplace_back(frames)));
  }
  wait_until([&] { return std::ranges::all_of(counters, &CaptureCounter::heard); });
  // One descriptor of each camera is the simulator's.
  return {meter(simulator, [&] { return frames.load(); }),
          static_cast<double>(profile.bits_per_second) / profile.fps,
          std::max(0.0, held_bytes() - bytes) / cameras,
          std::max(1.0, std::round((host_usage().descriptors - descriptors) / cameras) - 1)};
}

// The line through two runs. Where noise would make a part negative, the one of more bits is kept.
StreamCost cost_through(const CaptureRun& few, const CaptureRun& many, double FrameSeconds::* side) {
  const double seconds = many.seconds.*side;
  const double slope = (seconds - few.seconds.*side) / (many.frame_bits - few.frame_bits);
  const double per_bit = std::clamp(slope, 0.0, seconds / many.frame_bits);
  return {std::max(0.0, seconds - per_bit * many.frame_bits), per_bit};
}

// What a frame costs in an engine beyond the parts that `calibration` has, which include capture.
double engine_seconds(Device& device, const Calibration& calibration) {
  // The few hardware decoders that open in time would measure the waking of idle threads. So the typical
  // cost stands until cameras correct it, or more on a host whose capture is slow.
  if (costs_of(calibration.hardware, Codec::h264)) {
    return std::max(LiveCosts{}.engine_seconds, calibration.live.capture.seconds_per_frame / 4);
  }
  const int cameras = std::min(2 * host_threads(), 32);
  const auto sample = calibration_sample(Codec::h264, small_sample);
  const Workload workload{profile_of(sample)};
  const Simulator simulator(sample, {.cameras = cameras, .listen = "127.0.0.1:0"});
  FailureListener listener;
  Engine engine(device, listener, {.shedding = false});
  // Looks are timed apart, and what is measured here is kept for starts with any model or none.
  const AnalysisSettings no_looks{.detection = {.enabled = false}};
  for (int i = 1; i <= cameras; ++i)
    engine.add({.id = fmt::format("calibration-{}", i), .source = {simulator.uri(i)}, .analysis = no_looks});
  wait_until([&] {
    listener.wait({});
    return std::ranges::all_of(engine.cameras(),
                               [](const auto& camera) { return camera.frames.analysed > 2; });
  });
  const double whole = meter(simulator, [&] { return engine.status().frames; }).rest;
  const double parts =
      CostModel{.calibration = calibration}.cost(workload, DecodeRoute::software)[Resource::host_cpu] /
      workload.stream.fps;
  spdlog::debug("a live frame of {} takes {:.0f} us of CPU, and its parts alone {:.0f} us",
                to_string(workload.stream), whole * 1e6, parts * 1e6);
  // Frames that a busy host dropped, and the noise of large parts, are not the engine's cost. Handing a frame
  // from thread to thread is what capture does too, so that bounds it.
  const double handing_over =
      std::max(calibration.live.capture.seconds_per_frame, LiveCosts{}.capture.seconds_per_frame);
  return std::clamp(whole - parts, 0.0, 2 * handing_over);
}

}  // namespace

LiveCosts measure_live(Device& device, const Calibration& calibration) {
  const CaptureRun few = run_capture(small_sample);
  // Memory and descriptors come from the second run, as the first also loads GStreamer's plugins.
  const CaptureRun many = run_capture(large_sample);
  Calibration parts = calibration;
  parts.live = {.capture = cost_through(few, many, &FrameSeconds::rest),
                .simulator = cost_through(few, many, &FrameSeconds::simulator),
                .engine_seconds = 0,
                .bytes = many.bytes,
                .descriptors = many.descriptors};
  parts.live.engine_seconds = engine_seconds(device, parts);
  return parts.live;
}

}  // namespace ocelli

#include "pipeline/capacity/calibration.h"

#include <spdlog/spdlog.h>

#include "pipeline/capacity/analysis_calibration.h"
#include "pipeline/capacity/decode_calibration.h"
#include "pipeline/capacity/samples.h"

namespace ocelli {
namespace {

using Clock = std::chrono::steady_clock;

// Opening and closing hardware decoders takes most of the time, and how long depends on the driver. So what
// matters least comes last, and gives way.
constexpr Seconds time_allowed{18};
constexpr Seconds time_for_second_sizes{12};
constexpr Seconds short_probe{5};

DecodingCosts costs_through(const DecodingMeasurement& small, const DecodingMeasurement& large) {
  const auto line = [&](double DecodingMeasurement::* cost) {
    return LinearCost::through(small_sample, small.*cost, large_sample, large.*cost);
  };
  return {line(&DecodingMeasurement::engine_seconds), line(&DecodingMeasurement::cpu_seconds),
          line(&DecodingMeasurement::device_bytes), line(&DecodingMeasurement::host_bytes)};
}

// The small size as it would measure if it stood to the large one as in `like`.
DecodingMeasurement shrunk(const DecodingMeasurement& large, const DecodingCosts& like) {
  const auto share = [](const LinearCost& cost) {
    return cost.at(large_sample) > 0 ? cost.at(small_sample) / cost.at(large_sample) : 1;
  };
  return {large.engine_seconds * share(like.engine_seconds), large.cpu_seconds * share(like.cpu_seconds),
          large.device_bytes * share(like.device_bytes), large.host_bytes * share(like.host_bytes)};
}

class Calibrator {
 public:
  explicit Calibrator(Device& device) : device_(device) {}

  CalibrationRun run(Seconds session_probe) {
    const auto [analysis, link] = measure_analysis(device_);
    Calibration calibration{
        .gpu = device_.info().kind != DeviceKind::cpu, .analysis = analysis, .link = link};
    spdlog::debug("calibrated analysis after {:.1f} s", elapsed().count());
    calibration.software = measure_route(DecodeRoute::software);
    if (device_.info().decode_engines > 0) calibration.hardware = measure_route(DecodeRoute::hardware);
    if (costs_of(calibration.hardware, Codec::h264)) {
      // Closing the decoders may take as long as opening them.
      if (session_probe <= short_probe)
        session_probe = std::min(session_probe, (time_allowed - elapsed()) / 2);
      calibration.session_limit =
          probe_sessions(device_, calibration_sample(Codec::h264, small_sample).front(), session_probe);
    }
    spdlog::info("calibrated {} in {:.1f} s", device_.info().name, elapsed().count());
    return {calibration, complete_};
  }

 private:
  Seconds elapsed() const { return Clock::now() - start_; }

  CodecCosts measure_route(DecodeRoute route) {
    const char* const where = route == DecodeRoute::hardware ? "hardware" : "software";
    CodecCosts costs;
    for (std::size_t i = 0; i < costs.size(); ++i) {
      const Codec codec = calibrated_codecs.at(i);
      const auto measure = [&](Size size) {
        const auto result = measure_decoding(device_, route, calibration_sample(codec, size));
        spdlog::debug(
            "calibrated {} {} at {}x{} after {:.1f} s: {:.0f} us of the engines and {:.0f} us of CPU a frame",
            where, to_string(codec), size.width, size.height, elapsed().count(), result.engine_seconds * 1e6,
            result.cpu_seconds * 1e6);
        return result;
      };
      try {
        const DecodingMeasurement large = measure(large_sample);
        const auto& first = costs.front();
        const bool late = first && elapsed() > time_for_second_sizes;
        costs.at(i) = costs_through(late ? shrunk(large, *first) : measure(small_sample), large);
      } catch (const Error& error) {
        if (error.code() == ErrorCode::device_failed) throw;
        const bool lasting = error.code() == ErrorCode::unsupported;
        complete_ = complete_ && lasting;
        spdlog::log(lasting ? spdlog::level::info : spdlog::level::warn,
                    "{} decoding of {} is not calibrated: {}", where, to_string(codec), error.what());
      }
    }
    return costs;
  }

  Device& device_;
  Instant start_ = Clock::now();
  bool complete_ = true;
};

}  // namespace

CalibrationRun calibrate(Device& device, Seconds session_probe) {
  spdlog::info("calibrating {}", device.info().name);
  return Calibrator(device).run(session_probe);
}

}  // namespace ocelli

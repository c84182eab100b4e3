#include "pipeline/calibration/calibration.h"

#include <spdlog/spdlog.h>

#include "pipeline/calibration/calibration_cache.h"
#include "pipeline/calibration/measurements.h"
#include "pipeline/calibration/samples.h"
#include "pipeline/resources/named_costs.h"

namespace ocelli {
namespace {

using Clock = std::chrono::steady_clock;

DecodingCosts costs_through(const DecodingMeasurement& small, const DecodingMeasurement& large) {
  const auto line = [&](double DecodingMeasurement::* cost) {
    return LinearCost::through(small_sample, small.*cost, large_sample, large.*cost);
  };
  return {line(&DecodingMeasurement::engine_seconds), line(&DecodingMeasurement::cpu_seconds),
          line(&DecodingMeasurement::device_bytes), line(&DecodingMeasurement::host_bytes)};
}

// From the large size alone, with the fixed parts of another codec.
DecodingCosts costs_like(const DecodingCosts& like, const DecodingMeasurement& large) {
  const auto line = [](const LinearCost& other, double cost) {
    const double fixed = std::clamp(cost, 0.0, other.fixed);
    return LinearCost{fixed, std::max(0.0, cost - fixed) / static_cast<double>(large_sample.pixels())};
  };
  return {line(like.engine_seconds, large.engine_seconds), line(like.cpu_seconds, large.cpu_seconds),
          line(like.device_bytes, large.device_bytes), line(like.host_bytes, large.host_bytes)};
}

LinearCost model_bytes(Device& device, BackgroundModel model) {
  const auto bytes = [&](Size size) {
    return static_cast<double>(device.analyzer().model_bytes({size, 1, model}));
  };
  return LinearCost::through(small_sample, bytes(small_sample), large_sample, bytes(large_sample));
}

class Calibrator {
 public:
  explicit Calibrator(Device& device) : device_(device) {}

  CalibrationRun run() {
    const auto [analysis, link] = measure_analysis(device_);
    Calibration calibration{.gpu = device_.info().kind != DeviceKind::cpu,
                            .analysis = analysis,
                            .link = link,
                            .model_bytes = {model_bytes(device_, BackgroundModel::adaptive),
                                            model_bytes(device_, BackgroundModel::mog2),
                                            model_bytes(device_, BackgroundModel::robust)}};
    spdlog::debug("calibrated analysis after {:.1f} s", elapsed().count());
    calibration.software = measure_route(DecodeRoute::software);
    if (device_.info().decode_engines > 0) calibration.hardware = measure_route(DecodeRoute::hardware);
    calibration.hardware_side = {};  // stored_caps() tells by the zeros that the driver was asked
    for (const Codec codec : calibrated_codecs) {
      if (!costs_of(calibration.hardware, codec)) continue;
      const Size largest = device_.info().decoder_caps[codec].largest;
      calibration.hardware_side.at(cost_index(codec)) =
          std::min({largest.width, largest.height, max_picture_side});
    }
    try {
      calibration.live = measure_live(device_, calibration);
    } catch (const Error& error) {
      if (error.code() == ErrorCode::device_failed) throw;
      complete_ = false;
      spdlog::warn("capture is not calibrated, and has typical costs: {}", error.what());
    }
    for (const auto& [name, value] : named_costs(calibration)) spdlog::debug("cost {} {:.4g}", name, value);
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
        // Opening and closing hardware decoders takes two seconds a measurement.
        const bool slow = first && route == DecodeRoute::hardware;
        costs.at(i) = slow ? costs_like(*first, large) : costs_through(measure(small_sample), large);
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

CalibrationRun calibrate(Device& device) {
  spdlog::info("calibrating {}", device.info().name);
  return Calibrator(device).run();
}

void keep_calibration(const CalibrationRun& run, const DeviceInfo& device,
                      const std::filesystem::path& cache_folder) {
  if (cache_folder.empty() || !run.complete) return;
  try {
    CalibrationCache(cache_folder, device).store(run.calibration);
  } catch (const Error& error) {
    spdlog::warn("the next start will measure again: {}", error.what());
  }
}

CalibrationRun load_or_calibrate(Device& device, const std::filesystem::path& cache_folder) {
  if (!cache_folder.empty()) {
    if (const auto cached = CalibrationCache(cache_folder, device.info()).load()) return {*cached};
  }
  const CalibrationRun run = calibrate(device);
  keep_calibration(run, device.info(), cache_folder);
  return run;
}

}  // namespace ocelli

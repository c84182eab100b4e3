#include "pipeline/calibration/calibration.h"

#include <spdlog/spdlog.h>

#include <map>

#include "pipeline/calibration/calibration_cache.h"
#include "pipeline/calibration/measurements.h"
#include "pipeline/calibration/samples.h"
#include "pipeline/media/profile.h"
#include "pipeline/resources/named_costs.h"
#include "pipeline/simulator/simulator_clip.h"

namespace ocelli {
namespace {

using Clock = std::chrono::steady_clock;

// A sample, and what decoding it took.
struct Measured : DecodingMeasurement {
  StreamInfo stream;

  double bits() const { return static_cast<double>(stream.bits_per_second) / stream.fps; }
};

DecodingCosts costs_through(const Measured& small, const Measured& large) {
  const auto line = [&](double DecodingMeasurement::* cost) {
    return LinearCost::through(small_sample, small.*cost, large_sample, large.*cost);
  };
  return {.engine_seconds = line(&DecodingMeasurement::engine_seconds),
          .cpu_seconds = line(&DecodingMeasurement::cpu_seconds),
          .device_bytes = line(&DecodingMeasurement::device_bytes),
          .host_bytes = line(&DecodingMeasurement::host_bytes),
          .sample_bits = LinearCost::through(small_sample, small.bits(), large_sample, large.bits()),
          .sample_references = std::max({1, small.stream.reference_frames, large.stream.reference_frames}),
          .descriptors = small.descriptors};
}

// Calls change(surcharge, seconds) for the engines and for the CPU.
template <typename Change>
void for_each_surcharge(DecodingCosts& costs, Change change) {
  change(costs.engine_extra, &DecodingMeasurement::engine_seconds);
  change(costs.cpu_extra, &DecodingMeasurement::cpu_seconds);
}

void price_bits(DecodingCosts& costs, const Measured& plain, const Measured& rich) {
  for_each_surcharge(costs, [&](Surcharge& extra, auto seconds) {
    extra.per_bit = std::max(0.0, (rich.*seconds - plain.*seconds) / (rich.bits() - plain.bits()));
  });
}

// What `other` takes beyond `plain` and its own bits, as a share.
void price_shape(DecodingCosts& costs, double Surcharge::* share, const Measured& plain,
                 const Measured& other) {
  for_each_surcharge(costs, [&](Surcharge& extra, auto seconds) {
    const double more = other.*seconds - plain.*seconds - extra.per_bit * (other.bits() - plain.bits());
    extra.*share = plain.*seconds > 0 ? std::max(0.0, more / plain.*seconds) : 0;
  });
}

// A line for each group of costs, such as hardware.h264, without those that are 0.
void log_costs(const Calibration& calibration) {
  std::map<std::string, std::string> groups;
  for (const auto& [name, value] : named_costs(calibration)) {
    const bool decoding = name.starts_with("hardware.") || name.starts_with("software.");
    const std::size_t dot = name.find('.', decoding ? name.find('.') + 1 : 0);
    if (value == 0 || (decoding && dot == std::string::npos)) continue;
    groups[name.substr(0, dot)] +=
        fmt::format("{} {:.4g}", dot == std::string::npos ? "" : " " + name.substr(dot + 1), value);
  }
  for (const auto& [group, costs] : groups) spdlog::debug("cost {}:{}", group, costs);
}

// Whether the decoders are clearly faster than they were during this calibration.
bool was_disturbed(Device& device, const Calibration& calibration) {
  if (calibration.lone_decoder_seconds <= 0) return false;
  try {
    const double seconds = measure_lone_decoder(device);
    spdlog::debug("a lone decoder takes {:.0f} us a frame, and took {:.0f} us in the calibration",
                  seconds * 1e6, calibration.lone_decoder_seconds * 1e6);
    return seconds < 0.8 * calibration.lone_decoder_seconds;
  } catch (const Error& error) {
    if (error.code() == ErrorCode::device_failed) throw;
    return false;
  }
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
    if (device_.info().decode_engines > 0) {
      look_for_neighbour();
      calibration.hardware = measure_route(DecodeRoute::hardware);
      calibration.lone_decoder_seconds = lone_decoder_seconds_;
    }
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
    log_costs(calibration);
    spdlog::info("calibrated {} in {:.1f} s", device_.info().name, elapsed().count());
    return {calibration, complete_};
  }

 private:
  Seconds elapsed() const { return Clock::now() - start_; }

  // Before this process has decoded anything, the meter shows only others.
  void look_for_neighbour() {
    const double load = device_.decoders().load().value_or(0);
    if (load < 0.05) return;
    complete_ = false;
    spdlog::warn("another process keeps the decoders {:.0f}% busy, so the next start will measure again",
                 100 * load);
  }

  std::vector<Measured> measure(DecodeRoute route, Codec codec, Size size,
                                std::initializer_list<SampleVariant> kinds) {
    std::vector<std::vector<AccessUnit>> samples;
    for (const SampleVariant kind : kinds) samples.push_back(calibration_sample(codec, size, kind));
    std::vector<Measured> all;
    for (const DecodingMeasurement& result : measure_decoding(device_, route, samples)) {
      const Measured& each = all.emplace_back(Measured{result, profile_of(samples.at(all.size()))});
      spdlog::debug("calibrated {} {} after {:.1f} s: {:.1f} us of the engines and {:.0f} us of CPU a frame",
                    name_of(route), to_string(each.stream), elapsed().count(), each.engine_seconds * 1e6,
                    each.cpu_seconds * 1e6);
    }
    return all;
  }

  DecodingCosts measure_software(Codec codec) {
    using enum SampleVariant;
    constexpr DecodeRoute route = DecodeRoute::software;
    const Measured large = measure(route, codec, large_sample, {plain}).front();
    if (codec == Codec::mjpeg)
      return costs_through(measure(route, codec, small_sample, {plain}).front(), large);
    // A bit takes as long in a small picture, which is quicker to measure.
    const auto small = measure(route, codec, small_sample, {plain, rich});
    DecodingCosts costs = costs_through(small[0], large);
    price_bits(costs, small[0], small[1]);
    price_shape(costs, &Surcharge::reordered, small[0],
                measure(route, codec, small_sample, {reordered}).front());
    price_shape(costs, &Surcharge::deep, small[0], measure(route, codec, small_sample, {deep}).front());
    return costs;
  }

  // `h264` is that codec's, once it has been measured.
  DecodingCosts measure_hardware(Codec codec, const std::optional<DecodingCosts>& h264) {
    using enum SampleVariant;
    constexpr DecodeRoute route = DecodeRoute::hardware;
    if (codec == Codec::mjpeg) {
      const Measured large = measure(route, codec, large_sample, {plain}).front();
      return costs_through(measure(route, codec, small_sample, {plain}).front(), large);
    }
    // In small pictures the driver's part would hide what bits cost.
    const auto large = measure(route, codec, large_sample, {plain, rich});
    // Another process may come and go, so this is timed between the other measurements.
    if (codec == Codec::h264 || h264)
      lone_decoder_seconds_ = std::max(lone_decoder_seconds_, measure_lone_decoder(device_));
    DecodingCosts costs = costs_through(measure(route, codec, small_sample, {plain}).front(), large[0]);
    price_bits(costs, large[0], large[1]);
    // Opening and closing the decoders takes two seconds a measurement, so one codec's B-frames stand for
    // all.
    if (codec == Codec::h264) {
      price_shape(costs, &Surcharge::reordered, large[0],
                  measure(route, codec, large_sample, {reordered}).front());
    } else if (h264) {
      costs.engine_extra.reordered = h264->engine_extra.reordered;
    }
    return costs;
  }

  static const char* name_of(DecodeRoute route) {
    return route == DecodeRoute::hardware ? "hardware" : "software";
  }

  CodecCosts measure_route(DecodeRoute route) {
    CodecCosts costs;
    for (std::size_t i = 0; i < costs.size(); ++i) {
      const Codec codec = calibrated_codecs.at(i);
      try {
        costs.at(i) = route == DecodeRoute::hardware ? measure_hardware(codec, costs_of(costs, Codec::h264))
                                                     : measure_software(codec);
      } catch (const Error& error) {
        if (error.code() == ErrorCode::device_failed) throw;
        const bool lasting = error.code() == ErrorCode::unsupported;
        complete_ = complete_ && lasting;
        spdlog::log(lasting ? spdlog::level::info : spdlog::level::warn,
                    "{} decoding of {} is not calibrated: {}", name_of(route), to_string(codec),
                    error.what());
      }
    }
    return costs;
  }

  Device& device_;
  Instant start_ = Clock::now();
  bool complete_ = true;
  double lone_decoder_seconds_ = 0;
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
    const CalibrationCache cache(cache_folder, device.info());
    const auto cached = cache.load();
    if (cached && !was_disturbed(device, *cached)) {
      log_costs(*cached);
      return {*cached};
    }
    if (cached) {
      spdlog::info("the decoders are faster than they were when {} was calibrated", device.info().name);
      cache.discard();
    }
  }
  const CalibrationRun run = calibrate(device);
  keep_calibration(run, device.info(), cache_folder);
  return run;
}

}  // namespace ocelli

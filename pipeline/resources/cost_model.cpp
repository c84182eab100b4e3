#include "pipeline/resources/cost_model.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "pipeline/media/access_unit_history.h"
#include "pipeline/media/profile.h"
#include "vision/device.h"
#include "vision/error.h"

namespace ocelli {
namespace {

constexpr double nv12_bytes_per_pixel = 1.5;
// Calibration keeps one software decoder running on each core. Live streams take turns on a core and cost up
// to a third more, and they slow the other threads as they fill the host. On the CPU device that difference
// is measured, as part of the engine's cost.
constexpr double live_software_decoding = 1.4;

// On an idle device. Hardware that could not be calibrated is not counted on.
bool takes_hardware(const CostModel& model, const StreamInfo& stream, DecoderChoice choice) {
  return costs_of(model.calibration.hardware, stream.codec) &&
         in_hardware(choose_route(model.caps, stream, choice));
}

DecodeRoute preferred_route(const CostModel& model, const StreamInfo& stream, DecoderChoice choice) {
  return takes_hardware(model, stream, choice) ? DecodeRoute::hardware : DecodeRoute::software;
}

DecodingCosts decoding_costs(const Calibration& calibration, Codec codec, DecodeRoute route) {
  return costs_of(in_hardware(route) ? calibration.hardware : calibration.software, codec)
      .value_or(DecodingCosts{});
}

FrameCost calibrated_frame(const Calibration& calibration, const StreamInfo& stream,
                           const AnalysisSettings& settings, DecodeRoute route) {
  const DecodingCosts decoding = decoding_costs(calibration, stream.codec, route);
  FrameCost frame;
  frame.decoded[Resource::host_cpu] = decoding.cpu_seconds.at(stream.size);
  if (in_hardware(route)) {
    frame.decoded[Resource::decoder_throughput] = decoding.engine_seconds.at(stream.size);
  } else {
    if (calibration.gpu) frame.decoded[Resource::host_cpu] *= live_software_decoding;
    frame.analysed[Resource::link] =
        calibration.link.bytes_per_pixel * static_cast<double>(stream.size.pixels());
  }
  frame.analysed[Resource::host_cpu] = calibration.live.engine_seconds;
  frame.analysed[calibration.gpu ? Resource::gpu_time : Resource::host_cpu] +=
      calibration.analysis.seconds(stream.size, settings);
  return frame;
}

Amounts capture_cost(const LiveCosts& live, const Workload& workload) {
  const double fps = workload.stream.fps;
  const auto bits_per_second = static_cast<double>(bit_rate(workload.stream));
  Amounts amounts;
  amounts[Resource::host_cpu] = live.capture.cores(fps, bits_per_second);
  amounts[Resource::host_memory] =
      live.bytes + AccessUnitHistory::expected_bytes(workload.history, fps, bits_per_second);
  amounts[Resource::descriptors] = live.descriptors;
  return amounts;
}

// Of keeping it open.
Amounts decoder_cost(const Calibration& calibration, const StreamInfo& stream, DecodeRoute route) {
  const DecodingCosts decoding = decoding_costs(calibration, stream.codec, route);
  const int streams = route == DecodeRoute::shared ? streams_per_shared_decoder(stream) : 1;
  const double part = 1.0 / streams;
  Amounts amounts;
  amounts[Resource::host_memory] = part * decoding.host_bytes.at(stream.size);
  if (!in_hardware(route)) return amounts;
  amounts[Resource::decoder_sessions] = part;
  amounts[Resource::gpu_memory] = part * decoding.device_bytes.at(stream.size);
  if (streams > 1) {
    // A shared decoder has more surfaces than the one that was measured.
    amounts[Resource::gpu_memory] +=
        stream.surfaces() * nv12_bytes_per_pixel * static_cast<double>(stream.size.pixels());
  }
  return amounts;
}

double background_model_bytes(const Calibration& calibration, const Workload& workload) {
  const ModelShape shape = ModelShape::of(workload.stream.size, workload.analysis);
  return std::floor(
      calibration.model_bytes.at(static_cast<std::size_t>(shape.background)).at(shape.analysis()));
}

}  // namespace

CostModel CostModel::typical(DeviceKind kind) {
  constexpr double pixel_seconds = 1e-9;
  constexpr double frame_overhead_pixels = 50'000;
  const auto frame = [](double per_pixel) {
    return LinearCost{frame_overhead_pixels * per_pixel, per_pixel};
  };
  const bool gpu = kind != DeviceKind::cpu;
  // On a CPU, the cheapest analysis of a pixel costs twice its decoding.
  const double analysis = gpu ? pixel_seconds : 2 * pixel_seconds;
  Calibration calibration{
      .gpu = gpu,
      .analysis = {.plain = frame(analysis), .mog2 = 1.6 * analysis, .robust = {0, 2 * analysis}},
      .link = {.bytes_per_pixel = gpu ? nv12_bytes_per_pixel : 0},
      .live = {.engine_seconds = 0}};
  calibration.software.fill(DecodingCosts{.cpu_seconds = frame(pixel_seconds)});
  if (gpu) calibration.hardware.fill(DecodingCosts{.engine_seconds = frame(pixel_seconds)});
  return {.calibration = calibration, .caps = stored_caps(calibration)};
}

FrameCost CostModel::frame_cost(const StreamInfo& stream, const AnalysisSettings& settings,
                                DecodeRoute route) const {
  if (route == DecodeRoute::none) route = preferred_route(*this, stream, DecoderChoice::automatic);
  const FrameCost frame = calibrated_frame(calibration, stream, settings, route);
  return {frame.decoded * scale, frame.analysed * scale};
}

Amounts CostModel::cost(const Workload& workload, DecodeRoute route) const {
  const StreamInfo& stream = workload.stream;
  if (route == DecodeRoute::none) route = preferred_route(*this, stream, workload.decoder);
  const FrameCost frame = calibrated_frame(calibration, stream, workload.analysis, route);
  // Frames skipped to keep to `fps` are decoded all the same.
  const double analysed_fps =
      workload.analysis.fps > 0 ? std::min(workload.analysis.fps, stream.fps) : stream.fps;

  Amounts amounts = capture_cost(calibration.live, workload);
  amounts += decoder_cost(calibration, stream, route);
  amounts += frame.decoded * stream.fps;
  amounts += frame.analysed * analysed_fps;
  amounts[calibration.gpu ? Resource::gpu_memory : Resource::host_memory] +=
      background_model_bytes(calibration, workload);
  amounts[Resource::host_cpu] += simulator_cores(stream);
  return amounts * scale;
}

std::optional<CameraCost> CostModel::costs(const Workload& workload) const {
  CameraCost routes;
  if (takes_hardware(*this, workload.stream, workload.decoder)) {
    routes.hardware = cost(workload, DecodeRoute::hardware);
    if (streams_per_shared_decoder(workload.stream) > 1) routes.shared = cost(workload, DecodeRoute::shared);
  }
  if (workload.decoder != DecoderChoice::hardware && costs_of(calibration.software, workload.stream.codec)) {
    routes.software = cost(workload, DecodeRoute::software);
  }
  if (!routes.hardware && !routes.software) return std::nullopt;
  return routes;
}

CameraCost CostModel::require_costs(const Workload& workload) const {
  if (const auto routes = costs(workload)) return *routes;
  const StreamInfo& stream = workload.stream;
  throw Error(ErrorCode::unsupported,
              fmt::format("{} has no {} decoder for {} at {}x{}", device,
                          workload.decoder == DecoderChoice::hardware ? "hardware" : "software",
                          to_string(stream.codec), stream.size.width, stream.size.height));
}

double CostModel::simulator_cores(const StreamInfo& stream) const {
  return simulated ? calibration.live.simulator.cores(stream.fps, static_cast<double>(bit_rate(stream))) : 0;
}

}  // namespace ocelli

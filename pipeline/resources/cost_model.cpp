#include "pipeline/resources/cost_model.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "pipeline/media/access_unit_history.h"
#include "pipeline/media/profile.h"
#include "pipeline/resources/look_rate.h"
#include "vision/device_info.h"
#include "vision/error.h"
#include "vision/model.h"

namespace ocelli {
namespace {

constexpr double nv12_bytes_per_pixel = 1.5;
constexpr double with_packet_headers = 1.07;  // of RTP, TCP, IP and Ethernet, on packets of 1,400 bytes

// Of a hardware decoder's host memory, what the driver's parser takes. Each stream on a shared one has its
// own. As measured with small streams and driver 580; for large ones it is less.
double parser_share(Codec codec) {
  return codec == Codec::h264 ? 0.16 : 0.4;
}

// On an idle device. Hardware that could not be calibrated is not counted on.
bool takes_hardware(const CostModel& model, const StreamInfo& stream, DecoderChoice choice) {
  return costs_of(model.calibration.hardware, stream.codec) &&
         in_hardware(choose_route(model.caps, stream, choice));
}

DecodeRoute preferred_route(const CostModel& model, const StreamInfo& stream, DecoderChoice choice) {
  return takes_hardware(model, stream, choice) ? DecodeRoute::hardware : DecodeRoute::software;
}

const DecodingCosts& decoding_costs(const Calibration& calibration, Codec codec, DecodeRoute route) {
  static constexpr DecodingCosts none;
  const auto& costs = costs_of(in_hardware(route) ? calibration.hardware : calibration.software, codec);
  return costs ? *costs : none;
}

// Frames skipped to keep to `fps` are decoded all the same.
double analysed_fps(const Workload& workload) {
  return workload.analysis.fps > 0 ? std::min(workload.analysis.fps, workload.stream.fps)
                                   : workload.stream.fps;
}

// A stream that does not say has as many reference frames as the plain sample.
StreamInfo with_references(StreamInfo stream, const DecodingCosts& costs) {
  if (stream.reference_frames == 0) stream.reference_frames = costs.sample_references;
  return stream;
}

bool may_share(const CostModel& model, const StreamInfo& stream) {
  const DecodingCosts& costs = decoding_costs(model.calibration, stream.codec, DecodeRoute::shared);
  const SharedKinds& checked = model.sharing.at(cost_index(stream.codec));
  return (costs.plain(stream) ? checked.plain : checked.others) &&
         streams_per_shared_decoder(with_references(stream, costs)) > 1;
}

// Of one frame, and scaled.
Amounts decoding_cost(const CostModel& model, const DecodingCosts& costs, const StreamInfo& stream,
                      DecodeRoute route) {
  Amounts amounts;
  amounts[Resource::host_cpu] = costs.cpu_seconds_of(stream);
  if (!in_hardware(route)) return amounts * (model.software_scale * model.software_margin);
  // A margin: just after a start of many such streams, an H200's meter read 4 to 5% more than it does later.
  const double sharing = route == DecodeRoute::shared && stream.codec == Codec::h265 ? 1.04 : 1;
  amounts[Resource::decoder_throughput] = sharing * costs.engine_seconds_of(stream);
  return amounts * model.scale;
}

// Each of these two adds what so many frames take. Only the second is the same on every route.
void add_upload(Amounts& amounts, double frames, const Calibration& calibration, Size size,
                DecodeRoute route) {
  if (in_hardware(route)) return;
  amounts[Resource::link] += frames * calibration.link.bytes_per_pixel * static_cast<double>(size.pixels());
}

void add_analysis(Amounts& amounts, double frames, const Calibration& calibration, Size size,
                  const AnalysisSettings& settings) {
  amounts[Resource::host_cpu] += frames * calibration.live.engine_seconds;
  amounts[calibration.gpu ? Resource::gpu_time : Resource::host_cpu] +=
      frames * calibration.analysis.seconds(size, settings);
}

// `waking` is the share of its frames' calibrated cost that counts.
Reception reception_of(const CostModel& model, const StreamInfo& stream, bool local, Seconds history,
                       double waking) {
  const LiveCosts& live = model.calibration.live;
  const auto bits_per_second = static_cast<double>(bit_rate(stream));
  Reception reception;
  if (model.simulated) reception.simulator_cores = live.simulator.cores(waking * stream.fps, bits_per_second);
  Amounts& amounts = reception.amounts;
  amounts[Resource::host_cpu] =
      live.capture.cores(waking * stream.fps, bits_per_second) + reception.simulator_cores;
  amounts[Resource::host_memory] =
      live.bytes + AccessUnitHistory::expected_bytes(history, stream.fps, bits_per_second);
  amounts[Resource::descriptors] = live.descriptors;
  if (!local) amounts[Resource::network] = network_bits(stream);
  return reception;
}

// What a camera takes on every route: capture, its history, analysis and its background model.
Amounts common_cost(const CostModel& model, const Workload& workload) {
  const Calibration& calibration = model.calibration;
  const StreamInfo& stream = workload.stream;
  const ModelShape shape = ModelShape::of(stream.size, workload.analysis);

  Amounts amounts;
  add_analysis(amounts, analysed_fps(workload), calibration, stream.size, workload.analysis);
  amounts += model.analysed_reception(workload).amounts;
  amounts += model.main_reception(workload).amounts;
  amounts[calibration.gpu ? Resource::gpu_memory : Resource::host_memory] +=
      std::floor(calibration.model_bytes.at(static_cast<std::size_t>(shape.background)).at(shape.analysis()));
  return amounts;
}

// Adds the route's frames and its open decoder to the common cost, and scales the sum.
Amounts cost_on(const CostModel& model, const Workload& workload, DecodeRoute route, Amounts amounts) {
  const StreamInfo& stream = workload.stream;
  add_upload(amounts, analysed_fps(workload), model.calibration, stream.size, route);

  const DecodingCosts& decoding = decoding_costs(model.calibration, stream.codec, route);
  const StreamInfo declared = with_references(stream, decoding);
  const int streams = route == DecodeRoute::shared ? streams_per_shared_decoder(declared) : 1;
  const double part = 1.0 / streams;
  amounts[Resource::host_memory] +=
      std::lerp(part, 1.0, parser_share(stream.codec)) * decoding.host_bytes.at(stream.size);
  amounts[Resource::descriptors] += part * decoding.descriptors;
  if (in_hardware(route)) {
    amounts[Resource::decoder_sessions] += part;
    amounts[Resource::gpu_memory] += part * decoding.device_bytes.at(stream.size);
  }
  // Beyond those of the decoder that was measured.
  const int surfaces =
      streams > 1 ? declared.surfaces() : std::max(0, declared.reference_frames - decoding.sample_references);
  amounts[in_hardware(route) ? Resource::gpu_memory : Resource::host_memory] +=
      surfaces * nv12_bytes_per_pixel * static_cast<double>(stream.size.pixels());
  amounts = amounts * model.scale;
  amounts += decoding_cost(model, decoding, stream, route) *
             (stream.fps * (in_hardware(route) ? 1 : workload.software_excess));
  amounts += model.look_cost() * (model.busy_share * model.busy_looks(workload));
  return amounts += model.evidence_cost(workload);
}

}  // namespace

double network_bits(const StreamInfo& stream) {
  return std::round(with_packet_headers * static_cast<double>(bit_rate(stream)));
}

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
  // A camera can run on a route that calibration missed. At no cost, it would never be shed.
  const auto& measured =
      costs_of(in_hardware(route) ? calibration.hardware : calibration.software, stream.codec);
  const DecodingCosts decoding =
      measured ? *measured
               : decoding_costs(typical(calibration.gpu ? DeviceKind::cuda : DeviceKind::cpu).calibration,
                                stream.codec, route);
  Amounts analysed;
  add_upload(analysed, 1, calibration, stream.size, route);
  add_analysis(analysed, 1, calibration, stream.size, settings);
  return {decoding_cost(*this, decoding, stream, route), analysed * scale};
}

Amounts CostModel::cost(const Workload& workload, DecodeRoute route) const {
  if (route == DecodeRoute::none) route = preferred_route(*this, workload.stream, workload.decoder);
  return cost_on(*this, workload, route, common_cost(*this, workload));
}

std::optional<CameraCost> CostModel::costs(const Workload& workload) const {
  const bool hardware = takes_hardware(*this, workload.stream, workload.decoder);
  const bool software =
      workload.decoder != DecoderChoice::hardware && costs_of(calibration.software, workload.stream.codec);
  if (!hardware && !software) return std::nullopt;
  const Amounts common = common_cost(*this, workload);
  const auto on = [&](DecodeRoute route, bool open) {
    return open ? std::optional(cost_on(*this, workload, route, common)) : std::nullopt;
  };
  return CameraCost{on(DecodeRoute::hardware, hardware),
                    on(DecodeRoute::shared, hardware && may_share(*this, workload.stream)),
                    on(DecodeRoute::software, software)};
}

CameraCost CostModel::require_costs(const Workload& workload) const {
  if (const auto routes = costs(workload)) return *routes;
  const StreamInfo& stream = workload.stream;
  const bool plain_samples = stream.chroma == Chroma::yuv420 && stream.bit_depth <= 8;
  throw Error(ErrorCode::unsupported,
              fmt::format("{} has no {} decoder for {} at {}x{}{}", device,
                          workload.decoder == DecoderChoice::hardware ? "hardware" : "software",
                          to_string(stream.codec), stream.size.width, stream.size.height,
                          plain_samples ? "" : " with this depth and chroma format"));
}

double CostModel::busy_looks(const Workload& workload) const {
  if (looks.per_second <= 0) return 0;
  DetectionSettings detection = workload.analysis.detection;
  detection.fps = std::min(detection.fps, analysed_fps(workload));
  return busy_looks_per_second(detection);
}

std::string CostModel::note_on_looks(bool measured) const {
  if (looks.per_second <= 0) return {};
  if (measured) {
    return fmt::format(
        "Each camera counts {:.0f}% of a busy camera's looks, as those running have asked for.",
        100 * busy_share);
  }
  return fmt::format("Looks are counted as if something moved in each camera's view for {:.0f}% of the time.",
                     100 * busy_share);
}

Amounts CostModel::evidence_cost(const Workload& workload) const {
  Amounts amounts;
  if (!workload.evidence.any()) return amounts;
  const EvidenceWork work = evidence.work(calibration, workload);
  amounts[Resource::host_cpu] = evidence.booked_cores(work, common_cost(*this, workload)[Resource::host_cpu]);
  amounts[Resource::clip_encoders] = work.blanking;
  return amounts;
}

std::string CostModel::note_on_events() const {
  return fmt::format("Evidence is counted as if each camera raised {:g} events an hour.",
                     evidence.events_per_hour);
}

double CostModel::software_seconds(const StreamInfo& stream) const {
  return decoding_costs(calibration, stream.codec, DecodeRoute::software).cpu_seconds_of(stream);
}

Reception CostModel::analysed_reception(const Workload& workload) const {
  return reception_of(*this, workload.stream, workload.local, workload.evidence.history(), 1);
}

// The calibration's few cameras wake a thread for each frame, which is most of that frame's cost. A main
// stream is read and sent by threads that a full host keeps awake: 150 took under 40% of their calibrated
// cost.
Reception CostModel::main_reception(const Workload& workload) const {
  if (!workload.uses_main()) return {};
  return reception_of(*this, workload.kept(), workload.main_local, workload.evidence.history(), 0.5);
}

}  // namespace ocelli

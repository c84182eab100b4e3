#include "pipeline/calibration/predicted_load.h"

#include <algorithm>
#include <cmath>

namespace ocelli {
namespace {

// Under `fps`, pictures that nothing refers to are decoded only where they are analysed.
double decoded_share(const RunningCamera& camera, double fps) {
  const double analysed = camera.workload.analysis.fps;
  const double wanted = analysed > 0 ? std::min(1.0, analysed / fps) : 1;
  return 1 - camera.status.disposable_share * (1 - wanted);
}

bool has_rates(const StreamInfo& stream) {
  return stream.fps > 0 && stream.bits_per_second > 0;
}

// Empty while it is not connected or is lost.
std::optional<StreamInfo> present_main(const RunningCamera& camera) {
  const std::optional<MainStreamStatus>& main = camera.status.main;
  if (!main || !main->wanted || !delivers_frames(main->state)) return std::nullopt;
  return main->stream && has_rates(*main->stream) ? main->stream : camera.workload.main;
}

// Empty unless its frames are being decoded.
std::optional<StreamInfo> present_stream(const RunningCamera& camera) {
  const CameraStatus& status = camera.status;
  if (!status.stream || !delivers_frames(status.state) || status.route == DecodeRoute::none)
    return std::nullopt;
  const StreamInfo& stream = has_rates(*status.stream) || !camera.booked ? *status.stream : *camera.booked;
  return stream.fps > 0 && stream.size.pixels() > 0 ? std::optional(stream) : std::nullopt;
}

void add_capture(PredictedLoad& load, const Reception& reception) {
  load.capture_cores += reception.amounts[Resource::host_cpu];
  load.simulator_cores += reception.simulator_cores;
}

}  // namespace

std::vector<Booking> bookings_of(const CostModel& model, std::span<const RunningCamera> cameras) {
  std::vector<Booking> bookings;
  for (const RunningCamera& camera : cameras) {
    const std::optional<StreamInfo>& stream = camera.booked ? camera.booked : camera.status.stream;
    if (!stream || stream->size.pixels() <= 0 || camera.status.state == CameraState::parked) continue;
    Workload workload = camera.workload;
    workload.stream = *stream;
    const auto cost = model.costs(workload);
    if (cost) bookings.push_back({*cost, camera.booked ? camera.booked_route : camera.status.route});
  }
  return bookings;
}

PredictedLoad predict_load(CostModel model, std::span<const RunningCamera> cameras) {
  model.busy_share = 0;
  PredictedLoad load;
  for (const RunningCamera& camera : cameras) {
    const CameraStatus& status = camera.status;
    Workload workload = camera.workload;
    workload.main = present_main(camera);
    workload.software_excess = 1;
    const Reception main = model.main_reception(workload);
    add_capture(load, main);
    const std::optional<StreamInfo> present = present_stream(camera);
    if (!present) {
      load.streaming += main.amounts;
      continue;
    }
    const StreamInfo& stream = workload.stream = *present;
    const double looks = model.busy_looks(workload);
    load.busy_looks += looks;
    if (looks > 0) ++load.looking_cameras;
    Amounts cost = model.cost(workload, status.route);
    const Amounts evidence = model.evidence_cost(workload);
    cost -= evidence;
    load.evidence_booked += evidence[Resource::host_cpu];
    const double share = decoded_share(camera, stream.fps);
    cost[Resource::decoder_throughput] *= share;
    if (status.route == DecodeRoute::software) {
      const double cores = stream.fps * model.software_seconds(stream);
      cost[Resource::host_cpu] -= cores;
      load.software_cores += cores * share;
    } else if (const auto& hardware = costs_of(model.calibration.hardware, stream.codec)) {
      load.unmetered += stream.fps * share * hardware->engine_seconds.fixed;
    }
    load.streaming += cost;
    add_capture(load, model.analysed_reception(workload));
  }
  return load;
}

std::optional<SoftwareUse> software_use(const CostModel& model, const FrameCounters& before,
                                        const CameraStatus& camera) {
  const FrameCounters& now = camera.frames;
  if (!camera.stream || now.received <= before.received ||
      now.decoded_in_software <= before.decoded_in_software ||
      camera.shed.level == ShedLevel::keyframes_only) {
    return std::nullopt;
  }
  const auto received = static_cast<double>(now.received - before.received);
  const auto decoded = static_cast<double>(now.decoded_in_software - before.decoded_in_software);
  if (decoded < received / 2) return std::nullopt;
  // Only the bits of a frame matter.
  StreamInfo stream = *camera.stream;
  stream.fps = 1;
  stream.bits_per_second = std::max(
      1LL, std::llround(8 * static_cast<double>(now.received_bytes - before.received_bytes) / received));
  const Seconds calibrated(decoded * model.software_seconds(stream));
  if (calibrated <= Seconds::zero()) return std::nullopt;
  return SoftwareUse{now.software_time - before.software_time, calibrated};
}

}  // namespace ocelli

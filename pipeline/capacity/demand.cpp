#include "pipeline/capacity/demand.h"

#include <algorithm>

namespace ocelli {
namespace {

// Capture and scheduling are not calibrated, as that would take live cameras. These are what an RTSP camera
// typically costs on a server core, and the running cameras correct them.
constexpr double capture_seconds_per_frame = 150e-6;
constexpr double capture_seconds_per_bit = 1.9e-9;
constexpr double scheduling_seconds_per_frame = 40e-6;
constexpr double capture_bytes = 2 << 20;
constexpr double capture_descriptors = 6;

}  // namespace

Amounts demand_of(const Calibration& calibration, const Workload& workload, DecodeRoute route,
                  std::size_t model_bytes) {
  const StreamProfile& stream = workload.stream;
  const bool hardware = route == DecodeRoute::hardware;
  const DecodingCosts decoding =
      costs_of(hardware ? calibration.hardware : calibration.software, stream.codec)
          .value_or(DecodingCosts{});
  // Frames skipped to keep to `fps` are decoded all the same.
  const double analysed_fps =
      workload.analysis.fps > 0 ? std::min(workload.analysis.fps, stream.fps) : stream.fps;

  Amounts demand;
  demand[Resource::host_cpu] =
      stream.fps * (capture_seconds_per_frame + decoding.cpu_seconds.at(stream.size)) +
      static_cast<double>(bit_rate(stream)) * capture_seconds_per_bit +
      analysed_fps * scheduling_seconds_per_frame;
  demand[Resource::host_memory] = capture_bytes + decoding.host_bytes.at(stream.size);
  demand[Resource::descriptors] = capture_descriptors;
  if (hardware) {
    demand[Resource::decoder_throughput] = stream.fps * decoding.engine_seconds.at(stream.size);
    demand[Resource::decoder_sessions] = 1;
    demand[Resource::gpu_memory] = decoding.device_bytes.at(stream.size);
  } else {
    demand[Resource::link] =
        analysed_fps * calibration.link.bytes_per_pixel * static_cast<double>(stream.size.pixels());
  }
  demand[calibration.gpu ? Resource::gpu_time : Resource::host_cpu] +=
      analysed_fps * calibration.analysis.seconds(stream.size, workload.analysis);
  demand[calibration.gpu ? Resource::gpu_memory : Resource::host_memory] += static_cast<double>(model_bytes);
  return demand;
}

}  // namespace ocelli

#include "pipeline/resources/demand.h"

#include <algorithm>

#include "pipeline/media/access_unit_history.h"

namespace ocelli {
namespace {

constexpr double nv12_bytes_per_pixel = 1.5;
// Calibration keeps one software decoder running on each core. Live streams take turns on a core and cost up
// to a third more, and they slow the other threads as they fill the host. On the CPU device that difference
// is measured, as part of the engine's cost.
constexpr double live_software_decoding = 1.4;

}  // namespace

int surfaces_of(const StreamProfile& stream) {
  return std::max(stream.reference_frames, 1) + 1;
}

Amounts demand_of(const Calibration& calibration, const Workload& workload, DecodeRoute route,
                  std::size_t model_bytes, int streams_per_decoder) {
  const StreamProfile& stream = workload.stream;
  const bool hardware = route == DecodeRoute::hardware;
  const DecodingCosts decoding =
      costs_of(hardware ? calibration.hardware : calibration.software, stream.codec)
          .value_or(DecodingCosts{});
  // Frames skipped to keep to `fps` are decoded all the same.
  const double analysed_fps =
      workload.analysis.fps > 0 ? std::min(workload.analysis.fps, stream.fps) : stream.fps;

  const LiveCosts& live = calibration.live;
  const auto bits_per_second = static_cast<double>(bit_rate(stream));
  const double share = hardware ? 1.0 / streams_per_decoder : 1;
  const double live_cost = calibration.gpu && !hardware ? live_software_decoding : 1;

  Amounts demand;
  demand[Resource::host_cpu] = live.capture.cores(stream.fps, bits_per_second) +
                               stream.fps * live_cost * decoding.cpu_seconds.at(stream.size) +
                               analysed_fps * live.engine_seconds;
  demand[Resource::host_memory] =
      live.bytes + share * decoding.host_bytes.at(stream.size) +
      AccessUnitHistory::expected_bytes(workload.history, stream.fps, bits_per_second);
  demand[Resource::descriptors] = live.descriptors;
  if (hardware) {
    demand[Resource::decoder_throughput] = stream.fps * decoding.engine_seconds.at(stream.size);
    demand[Resource::decoder_sessions] = share;
    demand[Resource::gpu_memory] = share * decoding.device_bytes.at(stream.size);
    if (streams_per_decoder > 1) {
      // A shared decoder has more surfaces than the one that was measured.
      demand[Resource::gpu_memory] +=
          surfaces_of(stream) * nv12_bytes_per_pixel * static_cast<double>(stream.size.pixels());
    }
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

#include "pipeline/calibration/capacity_notes.h"

#include <fmt/core.h>

#include <algorithm>

namespace ocelli {

void add_notes(const ReportInputs& inputs, std::span<const RunningCamera> cameras, const StreamInfo& wanted,
               std::vector<std::string>& notes) {
  const auto& [device, model, capacity, host_cores, not_sharing] = inputs;
  if (const auto unknown =
          std::ranges::count_if(cameras, [](const auto& camera) { return !camera.status.stream; })) {
    notes.push_back(fmt::format("Cameras that have not streamed yet are not counted: {} of {}.", unknown,
                                cameras.size()));
  }
  if (const double cores = capacity.limit[Resource::host_cpu]; cores < 0.9 * host_cores) {
    notes.push_back(fmt::format("Other processes leave {:.1f} of {:g} cores.", cores, host_cores));
  }
  if (capacity.correction.fixed[Resource::decoder_throughput] > 0 ||
      capacity.correction.scale[Resource::decoder_throughput] > 1) {
    notes.emplace_back(
        "The decoders are busier than calibration predicts, because of another process, a slower clock or "
        "costlier streams.");
  }
  if (const double cores = model.simulator_cores(wanted); cores > 0) {
    notes.push_back(fmt::format(
        "A simulator runs on this host, so each camera counts the {:.2g} cores that it takes to send.",
        cores));
  }
  if (!not_sharing.empty() && wanted.codec == Codec::h264) {
    notes.push_back(fmt::format("Streams do not share decoders: {}.", not_sharing));
  }
  if (calibrated_codecs.at(cost_index(wanted.codec)) != wanted.codec) {
    notes.emplace_back("This codec is costed as H.264.");
  }
  if (!model.calibration.gpu && device.threads < host_cores) {
    notes.push_back(fmt::format("Analysis is limited to {} of {:g} cores, which the figures leave out.",
                                device.threads, host_cores));
  }
}

}  // namespace ocelli

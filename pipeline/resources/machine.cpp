#include "pipeline/resources/machine.h"

#include <fmt/core.h>

#include <algorithm>

#include "pipeline/resources/demand.h"

namespace ocelli {
namespace {

int streams_per_decoder(const StreamProfile& stream) {
  return DecoderUse::streams_per_decoder(stream.codec, stream.size, surfaces_of(stream));
}

}  // namespace

bool Pricing::prefers_hardware(const Workload& workload) const {
  const StreamProfile& stream = workload.stream;
  return workload.decoder != DecoderChoice::software && stream.codec != Codec::other &&
         costs_of(calibration.hardware, stream.codec).has_value() &&
         std::max(stream.size.width, stream.size.height) <=
             calibration.hardware_side.at(cost_index(stream.codec));
}

Amounts Pricing::demand(const Workload& workload, DecodeRoute route, bool shared) const {
  if (route == DecodeRoute::none)
    route = prefers_hardware(workload) ? DecodeRoute::hardware : DecodeRoute::software;
  const ModelShape shape = ModelShape::of(workload.stream.size, workload.analysis);
  const double model =
      calibration.model_bytes.at(static_cast<std::size_t>(shape.background)).at(shape.analysis());
  Amounts demand = demand_of(calibration, workload, route, static_cast<std::size_t>(model),
                             shared ? streams_per_decoder(workload.stream) : 1);
  demand[Resource::host_cpu] += simulator_cores(workload.stream);
  return demand;
}

double Pricing::simulator_cores(const StreamProfile& stream) const {
  return simulated ? calibration.live.simulator.cores(stream.fps, static_cast<double>(bit_rate(stream))) : 0;
}

Claim Pricing::claim(const Workload& workload) const {
  std::optional<Amounts> software;
  if (workload.decoder != DecoderChoice::hardware && costs_of(calibration.software, workload.stream.codec)) {
    software = demand(workload, DecodeRoute::software, false);
  }
  if (prefers_hardware(workload)) {
    Claim claim{demand(workload, DecodeRoute::hardware, false), software};
    if (streams_per_decoder(workload.stream) > 1)
      claim.shared = demand(workload, DecodeRoute::hardware, true);
    return claim;
  }
  if (software) return {*software};
  throw Error(
      ErrorCode::unsupported,
      fmt::format("{} has no {} decoder for {} at {}x{}", device,
                  workload.decoder == DecoderChoice::hardware ? "hardware" : "software",
                  to_string(workload.stream.codec), workload.stream.size.width, workload.stream.size.height));
}

}  // namespace ocelli

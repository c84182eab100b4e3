#include "pipeline/calibration/predicted_load.h"

namespace ocelli {
namespace {

Amounts cost_of(const CostModel& model, const Workload& workload, DecodeRoute route, bool sharing) {
  // One without a decoder will find sessions plentiful, or else share.
  if (route == DecodeRoute::none && sharing) {
    if (const auto costs = model.costs(workload)) return costs->amounts_on(DecodeRoute::shared);
  }
  return model.cost(workload, route);
}

}  // namespace

PredictedLoad predict_load(const CostModel& model, std::span<const RunningCamera> cameras, bool sharing) {
  PredictedLoad load;
  for (const auto& [status, analysis, decoder, history] : cameras) {
    if (!status.stream || status.stream->size.pixels() <= 0 || status.state == CameraState::parked) continue;
    const StreamInfo& stream = *status.stream;
    const Amounts cost = cost_of(model, {stream, analysis, decoder, history}, status.route, sharing);
    load.committed += cost;
    if (!delivers_frames(status.state) || status.route == DecodeRoute::none) continue;
    load.streaming += cost;
    load.simulator_cores += model.simulator_cores(stream);
  }
  return load;
}

}  // namespace ocelli

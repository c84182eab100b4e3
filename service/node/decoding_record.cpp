#include "service/node/decoding_record.h"

#include "pipeline/calibration/predicted_load.h"

namespace ocelli {

using namespace std::chrono_literals;

void DecodingRecord::await_reroute(const CameraStatus& live, Instant now) {
  // Software without a reason was asked for, so a refusal will not be mistaken for it.
  const bool ambiguous = live.route == DecodeRoute::hardware || !live.route_reason.empty();
  rerouted_by_ = ambiguous ? now + 30s : now;
}

bool DecodingRecord::check_route(const CameraStatus& live, Instant now) {
  if (now >= hardware_opens_) hardware_closed_ = false;
  if (in_hardware(live.route)) refusals_ = 0;
  if (now < rerouted_by_ || live.route_provisional) return false;
  if (planned_ == DecodeRoute::shared && live.route == DecodeRoute::hardware) {
    sharing_closed_ = true;
    planned_ = live.route;
  }
  if (!in_hardware(planned_) || live.route != DecodeRoute::software || live.route_reason.empty())
    return false;
  planned_ = live.route;
  // The first may only have shown the driver's limit, within which cameras can then share.
  hardware_closed_ = ++refusals_ > 1;
  hardware_opens_ = now + 10min;
  return true;
}

void DecodingRecord::close_routes(CameraCost& cost) const {
  if (hardware_closed_ && cost.software) cost.hardware.reset();
  if (sharing_closed_ || !cost.hardware) cost.shared.reset();
}

void DecodingRecord::measure_software(const CameraStatus& live, const CostModel& model) {
  // Some systems count a thread's time in ticks of 10 ms, and keyframes must have about their true share.
  constexpr Seconds least_time{1};
  constexpr std::uint64_t least_frames = 100;
  const FrameCounters& frames = live.frames;
  if (live.route == DecodeRoute::software && frames.decoded_in_software >= timed_from_.decoded_in_software) {
    if (frames.software_time - timed_from_.software_time < least_time ||
        frames.decoded_in_software - timed_from_.decoded_in_software < least_frames) {
      return;
    }
    if (const auto use = software_use(model, timed_from_, live)) {
      const double ratio = use->measured / use->calibrated;
      software_ratio_ = software_ratio_ > 0 ? (software_ratio_ + ratio) / 2 : ratio;
    }
  }
  timed_from_ = frames;
}

// What is nearer to the others' is noise, and the device's scale has the mean of it.
double DecodingRecord::software_excess(const CostModel& model) const {
  const double excess = software_ratio_ / model.software_scale;
  return excess > 1.25 ? excess : 1;
}

}  // namespace ocelli

#include "service/tools/planning/measurement.h"

#include "service/model/text.h"
#include "service/tools/figures.h"

namespace ocelli {

using Step = v1::Measurement::Step;

Step to_message(const RampStep& step) {
  constexpr std::array outcomes = {Step::REAL_TIME, Step::BEHIND, Step::INVALID};
  Step message;
  message.set_cameras(step.cameras);
  message.set_outcome(outcomes.at(static_cast<std::size_t>(step.outcome)));
  message.set_reason(printable(step.real_time.reason));
  message.set_latency_p50_seconds(step.real_time.latency_p50.count());
  message.set_latency_p99_seconds(step.real_time.latency_p99.count());
  message.set_dropped_ratio(1 - step.real_time.analysed_ratio);
  for (std::size_t i = 0; i < step.dropped.size(); ++i) {
    if (step.dropped.at(i) == 0) continue;
    (*message.mutable_dropped_frames())[std::string(drop_reason_names.at(i))] =
        static_cast<std::int64_t>(step.dropped.at(i));
  }
  message.set_simulator_lateness_p99_seconds(step.simulator_lateness.count());
  message.set_service_cores(step.service_cores);
  message.set_simulator_cores(step.simulator_cores);
  message.set_other_cores(step.other_cores);
  message.set_busy_ratio(step.busy);
  message.set_shared_decoder_cameras(step.shared);
  message.set_software_cameras(step.software);
  return message;
}

Amounts scale_from(const Room& estimate, const RampSearch& search) {
  Amounts scale = Amounts::all(1);
  const Resource resource = estimate.bottleneck;
  const bool time = resource == Resource::decoder_throughput || resource == Resource::gpu_time ||
                    resource == Resource::host_cpu;
  const bool excluded =
      estimate.cameras < search.real_time() || (search.behind() && estimate.cameras >= *search.behind());
  // With cameras on two routes, the count is not proportional to any one cost.
  if (time && excluded && estimate.spilled == 0 && estimate.cameras > 0 && search.real_time() > 0) {
    scale[resource] = static_cast<double>(estimate.cameras) / search.real_time();
  }
  return scale;
}

std::optional<double> disturbance(const v1::Measurement& measurement, double cores) {
  for (const Step& step : measurement.steps()) {
    const bool host_was_full =
        step.other_cores() + step.service_cores() + step.simulator_cores() > 0.85 * cores;
    if (step.outcome() != Step::REAL_TIME && host_was_full && step.other_cores() > 0.15 * cores)
      return step.other_cores();
  }
  return std::nullopt;
}

std::string outcome_text(Step::Outcome outcome) {
  if (outcome == Step::REAL_TIME) return "real time";
  return outcome == Step::BEHIND ? "behind" : "invalid";
}

std::string result_text(const v1::Measurement& measurement) {
  if (measurement.is_lower_bound() && measurement.cameras() == 0) return "no valid result";
  return (measurement.is_lower_bound() ? "at least " : "") + cli::counted(measurement.cameras(), "camera");
}

}  // namespace ocelli

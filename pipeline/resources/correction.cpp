#include "pipeline/resources/correction.h"

#include <algorithm>
#include <cmath>

namespace ocelli {
namespace {

// Further from calibration than this, something other than the cameras is being measured.
constexpr double max_scale = 4;
// A share of frames, loose enough that one hiccup in a window is not taken for a limit.
constexpr double keeping_up = 0.98;
// A scale of the decoders' throughput below this is no noise.
constexpr double spoilt = 0.8;
constexpr double meter_margin = 1.1;
// The shedding that follows a hiccup reaches into so many windows.
constexpr int windows_of_a_hiccup = 3;
// Cameras may take a quarter longer than the samples did. Beside a GPU, software decoding gets most of the
// cores at once, so that is more than their headroom. The CPU device has a wider headroom for it.
constexpr double unmeasured_scale = 1.2;
// Beside a GPU. Where other machines share the cores' caches and units, a frame in software can take over
// half as long again for seconds on end, which a window's mean does not show.
constexpr double least_software_margin = 1.2;
constexpr double full_software_margin = least_software_margin * unmeasured_scale;

bool beside_gpu(const Observation& seen) {
  return seen.limit[Resource::gpu_time] > 0;
}

// 0 up to `low`, 1 from `high`.
double ramp(double value, double low, double high) {
  return std::clamp((value - low) / (high - low), 0.0, 1.0);
}

// The cores of work that is timed and corrected by itself.
double cores_apart(const Observation& seen) {
  return seen.software_cores + seen.evidence_cores + seen.looks.cores(beside_gpu(seen));
}

// Moves a resource's scale towards `ratio` as far as the observation is trusted.
void rescale(Correction& correction, Resource resource, double ratio, double trust) {
  double& scale = correction.scale[resource];
  scale = std::lerp(scale, std::clamp(ratio, 1 / max_scale, max_scale), trust);
  correction.basis[resource] = trust >= 0.5 ? Basis::measured : Basis::estimated;
}

// What a few light cameras use beyond their prediction is mostly the service's own, such as its timers and
// its pools, and would not grow with more of them. So it counts as fixed until they are many or heavy.
void correct_host(Correction& correction, const Observation& seen, Resource resource, double predicted) {
  const double apart = resource == Resource::host_cpu ? cores_apart(seen) : 0;
  const double measured = seen.measured[resource] - seen.idle[resource] - apart;
  if (predicted > 0) {
    const double load = (std::max(predicted, measured) + apart) / seen.limit[resource];
    // Cameras that fall behind drop their costliest frames first, and so only seem cheap.
    const bool starved = resource == Resource::host_cpu && seen.analysed_share < keeping_up;
    rescale(correction, resource, std::max(measured / predicted, starved ? 1.0 : 0.0),
            std::max(ramp(seen.cameras, 8, 64), ramp(load, 0.1, 0.5)));
  }
  correction.fixed[resource] = seen.measured[resource] - apart - correction.scale[resource] * predicted;
}

// Calibration has every core at work, where they share caches and units. So a frame is cheaper on a quiet
// host than it will be on a full one, and a lower time counts only as the host fills.
void correct_software(Correction& correction, const Observation& seen) {
  if (!seen.software_ratio) return;
  const double ratio = std::clamp(*seen.software_ratio, 1 / max_scale, max_scale);
  const double limit = seen.limit[Resource::host_cpu];
  // The margin is never filled, so without it no host would come near enough to full.
  const double margin = beside_gpu(seen) ? (full_software_margin - 1) * seen.software_cores : 0;
  const double trust = ratio > 1 ? ramp(seen.software_cores / limit, 0.02, 0.2)
                                 : ramp((seen.measured[Resource::host_cpu] + margin) / limit, 0.4, 0.7);
  correction.software_scale = std::lerp(unmeasured_correction(beside_gpu(seen)).software_scale, ratio, trust);
  // What is not charged to the cameras is in use all the same.
  correction.fixed[Resource::host_cpu] +=
      seen.software_cores * std::max(0.0, 1 - correction.software_scale / ratio);
}

// Under light load batches are small and a frame costs far more than it will near the limit. Such a time is
// an upper bound: it may lower the cost, but raises it only once the GPU is busy or the batches are full.
void correct_gpu_time(Correction& correction, const Observation& seen) {
  const double predicted = seen.predicted[Resource::gpu_time] * seen.analysed_share;
  if (predicted <= 0) return;
  const double busy = seen.measured[Resource::gpu_time];
  const double trust =
      busy < predicted ? ramp(predicted, 0.02, 0.1) : ramp(std::max(busy, seen.batch_fill), 0.5, 0.9);
  // While a batch is under way, the GPU also runs the kernels of looks.
  const double looking =
      seen.looks.made * seen.looks.costs.of_one(true, correction.look_scale)[Resource::gpu_time];
  rescale(correction, Resource::gpu_time, busy * std::max(0.0, 1 - looking) / predicted, trust);
}

// As with frames, a look is dearer in a GPU's small batches than it will be near the limit, and cheaper on a
// quiet host.
void correct_look_time(Correction& correction, const Observation& seen) {
  const LookUse& use = seen.looks;
  const double calibrated = use.made * use.costs.busy_seconds;
  if (calibrated <= 0) return;
  const double ratio = std::clamp(use.busy / calibrated, 1 / max_scale, max_scale);
  const double load = use.busy / (use.costs.busy_seconds * use.costs.per_second);
  const double host_load = seen.measured[Resource::host_cpu] / seen.limit[Resource::host_cpu];
  double trust = ramp(load, 0.02, 0.2);
  if (beside_gpu(seen) && ratio > 1) trust = ramp(load, 0.5, 0.9);
  if (!beside_gpu(seen) && ratio < 1) trust = std::min(trust, ramp(host_load, 0.4, 0.7));
  correction.look_scale = std::lerp(1.0, ratio, trust);
}

// A few cameras say little of those to come, unless they take much of the detector. A quiet hour says little
// of the next, so the share rises at once, but falls slowly and never to nothing.
void correct_busy_share(Correction& correction, const Observation& seen, std::optional<double> before) {
  constexpr double falling = 0.1;  // of the way, in each window
  const LookUse& use = seen.looks;
  correction.busy_share = before;
  if (use.if_busy <= 0) return;
  const double measured = std::clamp(use.asked / use.if_busy, use.assumed_share / max_scale, max_scale);
  const double trust = std::max(ramp(use.cameras, 2, 16), ramp(use.asked / use.costs.per_second, 0.1, 0.5));
  const double aim = std::lerp(use.assumed_share, measured, trust);
  const double share = std::max(aim, std::lerp(before.value_or(use.assumed_share), aim, falling));
  correction.busy_share = share;
  correction.basis[Resource::looks] = trust >= 0.5 ? Basis::measured : Basis::estimated;
  // What is not charged to the cameras is in use all the same.
  correction.fixed += use.costs.of_one(beside_gpu(seen), correction.look_scale) *
                      std::max(0.0, use.made - share * use.if_busy);
}

// Whether the decoders fall behind, though by their meter a frame costs what was predicted.
bool behind_without_cause(const Observation& seen) {
  const double metered = seen.measured[Resource::decoder_throughput];
  const bool behind = seen.decoded_share < keeping_up || seen.exhausted == Resource::decoder_throughput;
  return behind && metered > 0 &&
         metered < meter_margin * seen.predicted[Resource::decoder_throughput] * seen.decoded_share;
}

// What the decoders deliver is a lower bound on their limit, and is the limit itself when frames queue up
// before them while the host has time to feed them. Their meter shows sooner that they are busier than
// predicted.
void correct_decoding(Correction& correction, const Observation& seen, bool hiccup) {
  constexpr double meter_noise = 0.03;
  const double metered = seen.measured[Resource::decoder_throughput];
  const double delivered = seen.predicted[Resource::decoder_throughput] * seen.decoded_share;
  const bool host_keeps_up = seen.measured[Resource::host_cpu] < 0.85 * seen.limit[Resource::host_cpu];
  const bool saturated =
      !hiccup && seen.decoded_share < keeping_up && host_keeps_up && delivered > 1 / max_scale;
  if (saturated || delivered > 1) {
    rescale(correction, Resource::decoder_throughput, 1 / delivered, 1);
    // Shedding leaves about a tenth of what they could deliver unused.
    const double used = seen.exhausted == Resource::decoder_throughput ? 0.9 : 1;
    if (saturated) correction.saturated_scale = used * correction.scale[Resource::decoder_throughput];
  } else if (metered > delivered + meter_noise) {
    // The meter does not say whose the excess is. Beside a few cameras it must be another process's.
    if (delivered > 0) {
      rescale(correction, Resource::decoder_throughput, metered / delivered, ramp(delivered, 0.1, 0.5));
    }
    correction.fixed[Resource::decoder_throughput] =
        metered - correction.scale[Resource::decoder_throughput] * delivered;
    correction.basis[Resource::decoder_throughput] = Basis::measured;
  } else if (delivered >= 0.9) {
    correction.basis[Resource::decoder_throughput] = Basis::measured;
  }
}

// Once cameras have made way, the decoders keep up, and the limit that they showed must not be forgotten at
// once. The meter leaves out the driver's part, which may be the limit, so it gives only a bound on the cost:
// that ends the memory, and lowers the cost where the calibration is far above it.
void bound_decoding(Correction& correction, const Observation& seen, double remembered) {
  constexpr Resource decoders = Resource::decoder_throughput;
  constexpr double fading = 0.99;  // in each window
  if (correction.saturated_scale > 0) return;
  const bool metered =
      seen.measured[decoders] > 0 && seen.predicted[decoders] >= 0.1 && seen.decoded_share >= keeping_up;
  const double most =
      metered ? meter_margin * (seen.measured[decoders] + seen.unmetered) / seen.predicted[decoders]
              : max_scale;
  if (remembered > 0 && seen.predicted[decoders] * remembered <= 1 + 1e-9) {
    correction.saturated_scale =
        std::min({remembered, std::lerp(1.0, remembered, fading), std::max(most, 1.0)});
    if (correction.saturated_scale > correction.scale[decoders] || correction.saturated_scale < 1) {
      correction.fixed[decoders] =
          std::max(0.0, seen.measured[decoders] - correction.saturated_scale * seen.predicted[decoders]);
      rescale(correction, decoders, correction.saturated_scale, 1);
    }
  } else if (most < std::min(spoilt, correction.scale[decoders])) {
    rescale(correction, decoders, most, 1);
  }
}

// Shedding leaves some of a device's resource idle, which is no room for more cameras. What is within reach
// of the host's cores is worked out apart.
void leave_no_room(Correction& correction, const Observation& seen, Resource exhausted) {
  const double predicted = seen.predicted[exhausted];
  if (of_host(exhausted) || predicted <= 0) return;
  const double filling = (seen.limit[exhausted] - correction.fixed[exhausted]) / predicted;
  if (filling > correction.scale[exhausted]) rescale(correction, exhausted, filling, 1);
}

}  // namespace

Correction unmeasured_correction(bool gpu) {
  Correction correction;
  if (!gpu) return correction;
  correction.software_scale = correction.scale[Resource::host_cpu] = unmeasured_scale;
  return correction;
}

// A cost above the calibrated one first uses up part of the margin, so that cameras that were just admitted
// are not parked for it.
double software_margin_for(bool gpu, const Correction& correction) {
  if (!gpu) return 1;
  return std::clamp(full_software_margin / correction.software_scale, least_software_margin,
                    full_software_margin);
}

Correction correction_from(const Observation& seen, const Correction& before) {
  Correction correction = unmeasured_correction(beside_gpu(seen));
  correction.software_scale = before.software_scale;
  correct_host(correction, seen, Resource::host_cpu,
               std::lerp(seen.capture_cores, seen.predicted[Resource::host_cpu], seen.analysed_share));
  correct_host(correction, seen, Resource::host_memory, seen.predicted[Resource::host_memory]);
  correct_host(correction, seen, Resource::descriptors, seen.predicted[Resource::descriptors]);
  correct_software(correction, seen);
  // What is not charged to the cameras is in use all the same.
  correction.fixed[Resource::host_cpu] += std::max(0.0, seen.evidence_cores - seen.evidence_booked);
  correction.look_scale = before.look_scale;
  correct_look_time(correction, seen);
  correct_busy_share(correction, seen, before.busy_share);
  correct_gpu_time(correction, seen);
  correction.unexplained_windows = behind_without_cause(seen) ? before.unexplained_windows + 1 : 0;
  const bool hiccup =
      correction.unexplained_windows > 0 && correction.unexplained_windows <= windows_of_a_hiccup;
  correct_decoding(correction, seen, hiccup);
  bound_decoding(correction, seen, before.saturated_scale);
  if (seen.exhausted && !(hiccup && seen.exhausted == Resource::decoder_throughput))
    leave_no_room(correction, seen, *seen.exhausted);
  // The sizes of models and decoders are known well, so the rest is the service's or another process's.
  correction.fixed[Resource::gpu_memory] =
      seen.measured[Resource::gpu_memory] - seen.predicted[Resource::gpu_memory];
  if (seen.cameras > 0) correction.basis[Resource::gpu_memory] = Basis::measured;
  return correction;
}

bool calibration_was_spoilt(const Correction& correction) {
  return correction.scale[Resource::decoder_throughput] < spoilt;
}

double cores_within_reach(const Observation& seen, double allowed, double idle) {
  // Neighbours give way to cameras that keep up, so with no core idle there may still be a fair share to be
  // had. Cameras that fall behind have shown what that share is.
  const double least = allowed / (seen.analysed_share < keeping_up ? 100 : 2);
  return std::clamp(seen.measured[Resource::host_cpu] + idle, least, allowed);
}

}  // namespace ocelli

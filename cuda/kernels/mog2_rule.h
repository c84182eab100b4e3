#pragma once

#include <algorithm>
#include <cstdint>

#include "vision/model.h"

// Zivkovic's mixture of Gaussians for one gray pixel, with the order of operations and the roundings of
// OpenCV's MOG2. Every loop has a fixed length and every index is known once it is unrolled, so a mixture
// stays in registers. It must be compiled without fused multiply-adds.
namespace ocelli::cuda::mog2 {

inline constexpr int max_modes = 5;

struct Mode {
  float weight;
  float mean;
  float variance;
};

struct Mixture {
  Mode modes[max_modes];  // heaviest first
  int count;
};

struct Step {
  float rate;
  float prune;                // taken from every weight; a mode lighter than this is dropped
  float background_distance;  // squared, in variances
  float match_distance;
  float background_ratio;
  float initial_variance;
  float min_variance;
  float max_variance;
  float shadow_threshold;
  bool detect_shadows;
  bool first;  // start from no modes, whatever the state holds
};

inline Step step_for(const Mog2Settings& settings, const ModelAge& age) {
  const double rate = 1.0 / static_cast<double>(std::min<std::int64_t>(2 * age.frames, settings.history));
  const auto single = [](double value) { return static_cast<float>(value); };
  return {.rate = single(rate),
          .prune = single(rate * single(settings.complexity_reduction)),
          .background_distance = single(settings.var_threshold),
          .match_distance = single(settings.var_threshold_gen),
          .background_ratio = single(settings.background_ratio),
          .initial_variance = single(settings.var_init),
          .min_variance = single(settings.var_min),
          .max_variance = single(settings.var_max),
          .shadow_threshold = single(settings.shadow_threshold),
          .detect_shadows = settings.detect_shadows,
          .first = age.frames == 1};
}

// Moves the mode at `index` up past every mode that is not heavier than `weight`.
template <int Index>
constexpr void promote(Mixture& mixture, float weight) {
  if constexpr (Index > 0) {
    if (weight < mixture.modes[Index - 1].weight) return;
    const Mode passed = mixture.modes[Index - 1];
    mixture.modes[Index - 1] = mixture.modes[Index];
    mixture.modes[Index] = passed;
    promote<Index - 1>(mixture, weight);
  }
}

struct Findings {
  float total_weight = 0;
  bool background = false;
  bool matched = false;
};

constexpr float distance_to(const Mode& mode, float sample) {
  return (mode.mean - sample) * (mode.mean - sample);
}

// The usual case: the heaviest mode takes the sample as background. The other modes then only lose weight.
constexpr bool fits_first(const Mode& first, float sample, const Step& step) {
  return distance_to(first, sample) <
         std::min(step.match_distance, step.background_distance) * first.variance;
}

// Ages the modes from `Index` on, and pulls the first that fits the sample towards it.
template <bool FitsFirst, int Index = 0>
constexpr void revise(Mixture& mixture, float sample, const Step& step, Findings& found) {
  if constexpr (Index < max_modes) {
    if (Index >= mixture.count && (!FitsFirst || Index != 0)) return;
    Mode& mode = mixture.modes[Index];
    float weight = (1 - step.rate) * mode.weight - step.prune;
    const float distance = distance_to(mode, sample);
    if (FitsFirst || (!found.matched && found.total_weight < step.background_ratio &&
                      distance < step.background_distance * mode.variance)) {
      found.background = true;
    }
    const bool match =
        FitsFirst ? Index == 0 : !found.matched && distance < step.match_distance * mode.variance;
    if (match) {
      found.matched = true;
      weight += step.rate;
      const float pull = step.rate / weight;
      mode.mean -= pull * (mode.mean - sample);
      const float variance = mode.variance + pull * (distance - mode.variance);
      mode.variance = std::min(std::max(variance, step.min_variance), step.max_variance);
    }
    const bool dropped = weight < step.prune;
    mixture.count -= dropped ? 1 : 0;
    mode.weight = dropped ? 0 : weight;
    found.total_weight += mode.weight;
    if (match) promote<Index>(mixture, weight);
    revise<FitsFirst, Index + 1>(mixture, sample, step, found);
  }
}

// Adds a mode for the sample, in place of the lightest if there is no room.
template <int Index = 0>
constexpr void add_mode(Mixture& mixture, float sample, const Step& step) {
  if constexpr (Index < max_modes - 1) {
    if (Index < mixture.count) {
      mixture.modes[Index].weight *= 1 - step.rate;
      return add_mode<Index + 1>(mixture, sample, step);
    }
  }
  mixture.modes[Index] = {Index == 0 ? 1 : step.rate, sample, step.initial_variance};
  mixture.count = Index + 1;
  promote<Index>(mixture, step.rate);
}

// Whether the sample is a somewhat darker copy of a background mode.
template <int Index = 0>
constexpr bool is_shadow(const Mixture& mixture, float sample, const Step& step, float weight_before = 0) {
  if constexpr (Index < max_modes) {
    const Mode& mode = mixture.modes[Index];
    const float product = sample * mode.mean;
    const float square = mode.mean * mode.mean;
    if (Index >= mixture.count || square == 0) return false;
    if (product <= square && product >= step.shadow_threshold * square) {
      const float darkening = product / square;
      const float rest = darkening * mode.mean - sample;
      if (rest * rest < step.background_distance * mode.variance * darkening * darkening) return true;
    }
    const float weight = weight_before + mode.weight;
    return weight <= step.background_ratio && is_shadow<Index + 1>(mixture, sample, step, weight);
  }
  return false;
}

// Learns one sample and tells whether it is foreground. Weights past the count mean nothing.
// `FitsFirst` promises fits_first(), and then the means and variances of the other modes are not touched.
template <bool FitsFirst = false>
constexpr bool update(Mixture& mixture, float sample, const Step& step) {
  Findings found;
  revise<FitsFirst>(mixture, sample, step, found);
  const float scale = found.total_weight > 0x1p-23F ? 1 / found.total_weight : 0;
  for (Mode& mode : mixture.modes) mode.weight *= scale;
  if (!found.matched) add_mode(mixture, sample, step);
  return !found.background && !(step.detect_shadows && is_shadow(mixture, sample, step));
}

}  // namespace ocelli::cuda::mog2

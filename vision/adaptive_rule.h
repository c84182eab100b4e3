#pragma once

#include <algorithm>
#include <cstdint>

#include "vision/model.h"

// The `adaptive` background model: a running mean and a running threshold for each pixel. Everything is fixed
// point and fits 16-bit lanes, so that every device gives the same bits.
namespace ocelli::adaptive {

inline constexpr int level_bits = 7;   // fraction bits of a gray level
inline constexpr int rate_bits = 15;   // fraction bits of a learning rate
inline constexpr int noise_shift = 2;  // the threshold settles at four mean deviations, about 3.2 sigma
inline constexpr int max_noise = INT16_MAX >> noise_shift;

struct Pixel {
  std::int16_t mean;
  std::int16_t threshold;
};

// What one frame does to every pixel.
struct Step {
  std::int16_t min_threshold;
  std::int16_t background_rate;
  std::int16_t foreground_rate;
  bool first;  // the frame becomes the model: start from first_sight(), whatever the state holds
};

Step step_for(const AdaptiveSettings& settings, const ModelAge& age);

constexpr Pixel first_sight(int luma) {
  return {static_cast<std::int16_t>(luma << level_bits), 0};
}

constexpr std::int16_t approach(int value, int target, int rate) {
  return static_cast<std::int16_t>(value + (((target - value) * rate + (1 << (rate_bits - 1))) >> rate_bits));
}

// Learns one sample and tells whether it is foreground. A foreground sample counts as no more noise than the
// threshold it crossed, so that a passer-by barely raises the threshold while swaying leaves keep raising it.
constexpr bool update(Pixel& pixel, int luma, const Step& step) {
  const int level = luma << level_bits;
  const int distance = std::max(level - pixel.mean, pixel.mean - level);
  const int threshold = std::max<int>(pixel.threshold, step.min_threshold);
  const bool foreground = distance > threshold;
  const int rate = foreground ? step.foreground_rate : step.background_rate;
  const int noise = std::min(std::min(distance, threshold), int{max_noise});
  pixel = {approach(pixel.mean, level, rate), approach(pixel.threshold, noise << noise_shift, rate)};
  return foreground;
}

}  // namespace ocelli::adaptive

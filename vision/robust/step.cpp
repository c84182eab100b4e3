#include "vision/robust/step.h"

#include <algorithm>
#include <cmath>

#include "vision/robust/arithmetic.h"

namespace ocelli::robust {
namespace {

using namespace std::chrono_literals;

constexpr MediaTime longest_step = 60s;
constexpr MediaTime noise_memory = 6s;
constexpr int noise_samples = 40;  // the fewest that give a steady estimate, however low the frame rate
constexpr int hidden_slowdown = 16;

// Counted from the first frame, so that rounding does not add up.
int units_elapsed(const ModelAge& age, std::int64_t per_second) {
  const auto units = [&](MediaTime time) { return time.count() * per_second / MediaTime(1s).count(); };
  return static_cast<int>(units(age.since_first) -
                          units(age.since_first - std::min(age.since_previous, longest_step)));
}

// Each end of the sensitivity's range doubles or halves the floors. The multiples of noise move less, as
// false alarms rise steeply with them.
Limit scaled(Limit limit, double sensitivity) {
  const double floors = std::exp2(1 - 2 * sensitivity);
  const auto times = [](int value, double factor) { return static_cast<int>(std::lround(value * factor)); };
  return {times(limit.floor, floors), times(limit.brightness_share, floors),
          times(limit.deviations, std::cbrt(floors))};
}

}  // namespace

Limits limits_for(double sensitivity) {
  return {.luma = scaled({6 * level, 16, 56}, sensitivity),
          .texture = scaled({6 * level, 8, 48}, sensitivity),
          .colour = scaled({5 * level, 8, 48}, sensitivity)};
}

Step step_for(const RobustSettings& settings, const ModelAge& age, const Limits* cell_limits) {
  const MediaTime elapsed = std::min(age.since_previous, longest_step);
  const auto rate = [&](MediaTime memory) { return rate_of(elapsed.count(), memory.count()); };
  // The first guess at the noise counts as `weight` of frames already seen.
  const auto noise_rate = [&](MediaTime weight) {
    return rate(std::min(std::max(noise_memory, noise_samples * elapsed), age.since_first + weight));
  };
  return {.first = age.frames == 1,
          .elapsed_ms = units_elapsed(age, 1000),
          .ticks = units_elapsed(age, ticks_per_second),
          .limits = limits_for(settings.sensitivity),
          .cell_limits = cell_limits,
          .shadow_share = settings.detect_shadows ? 72 : 0,
          .absorption_ticks = static_cast<int>(std::lround(settings.absorption.count() * ticks_per_second)),
          // Slow at first, or whoever stands in the first frames would be learned as noise.
          .noise_rate = noise_rate(1200ms),
          .swinging_noise_rate = noise_rate(400ms),
          .hidden_noise_rate = noise_rate(1200ms) / hidden_slowdown,
          .recent_rate = rate(400ms),
          .ghost_rate = rate(std::min<MediaTime>(50ms + age.since_first / 8, 1s))};
}

}  // namespace ocelli::robust

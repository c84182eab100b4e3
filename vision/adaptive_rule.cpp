#include "vision/adaptive_rule.h"

namespace ocelli::adaptive {
namespace {

// A young model averages all it has seen, which clears the ghosts of whatever stood in the first frame.
std::int16_t rate_for(Seconds time_constant, const ModelAge& age) {
  const Seconds step = age.since_previous;
  if (step <= Seconds::zero()) return 0;
  const double rate = step / (std::min<Seconds>(age.since_first, time_constant) + step);
  return static_cast<std::int16_t>(std::clamp<double>(rate * (1 << rate_bits) + 0.5, 1, INT16_MAX));
}

}  // namespace

Step step_for(const AdaptiveSettings& settings, const ModelAge& age) {
  return {.min_threshold = static_cast<std::int16_t>(settings.min_threshold << level_bits),
          .background_rate = rate_for(settings.learning, age),
          .foreground_rate = rate_for(settings.absorption, age),
          .first = age.frames == 1};
}

}  // namespace ocelli::adaptive

#include "pipeline/schedule/throttle.h"

#include <algorithm>

namespace ocelli {
namespace {

constexpr double kept_share = 0.9;  // of what was served: the rest works off the backlog
// A device that stood still for a moment has served nothing, and can do much more.
constexpr double deepest_cut = 0.5;
constexpr double first_step = 0.04;
constexpr double largest_step = 0.32;
// An overload this soon after a step up was caused by it.
constexpr std::chrono::seconds probation{60};

}  // namespace

void Throttle::cut(Instant now, double granted, double served, double least) {
  if (last_step_) hold_ = now - *last_step_ <= probation ? std::min(2 * hold_, longest_hold) : first_hold;
  last_step_.reset();
  amount_ =
      std::min(granted, std::max({kept_share * std::min(served, granted), deepest_cut * granted, least}));
  step_ = first_step;
  next_step_ = now + hold_;
}

void Throttle::relax(Instant now, bool limiting) {
  if (!amount_ || now < next_step_) return;
  amount_ = limiting ? std::optional(*amount_ * (1 + step_)) : std::nullopt;
  step_ = std::min(2 * step_, largest_step);
  last_step_ = now;
  next_step_ = now + between_steps;
}

}  // namespace ocelli

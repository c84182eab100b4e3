#include "pipeline/engine/adaptive_limit.h"

#include <algorithm>
#include <utility>

namespace ocelli {
namespace {

constexpr double kept_share = 0.9;  // of what was served: the rest works off the backlog
// A device that stood still for a moment has served nothing, and can do much more.
constexpr double deepest_cut = 0.5;
constexpr double first_step = 0.04;
constexpr double largest_step = 0.32;
// An overload this soon after a rise was caused by it.
constexpr std::chrono::seconds probation{60};
constexpr int intervals_per_leap = 4;
constexpr double leap_share = 0.8;  // of what the resource seems able to serve
constexpr double longest_leap = 1.5;
constexpr double trust_kept = 0.7;

}  // namespace

void AdaptiveLimit::cut(Instant now, Reading reading, double budgeted, double least) {
  if (last_rise_ && now - *last_rise_ <= probation) {
    hold_ = std::min(2 * hold_, longest_hold);
    if (leapt_) trust_ *= trust_kept;
  } else if (last_rise_) {
    hold_ = first_hold;
    trust_ = 1;
  }
  last_rise_.reset();
  amount_ = std::min(
      budgeted, std::max({kept_share * std::min(reading.served, budgeted), deepest_cut * budgeted, least}));
  step_ = first_step;
  next_step_ = now + hold_;
  full_use_ = reading.use;
  calm_sum_ = {};
  calm_intervals_ = 0;
}

void AdaptiveLimit::relax(Instant now, Reading reading, bool limiting) {
  if (!amount_) return;
  if (limiting) leap(now, reading);
  if (now < next_step_) return;
  amount_ = limiting ? std::optional(*amount_ * (1 + step_)) : std::nullopt;
  step_ = std::min(2 * step_, largest_step);
  last_rise_ = now;
  leapt_ = false;
  next_step_ = now + between_steps;
}

void AdaptiveLimit::leap(Instant now, Reading reading) {
  calm_sum_.served += reading.served;
  calm_sum_.use += reading.use;
  if (++calm_intervals_ < intervals_per_leap) return;
  calm_intervals_ = 0;
  const Reading calm = std::exchange(calm_sum_, {});
  if (calm.use <= 0) return;
  const double room = trust_ * leap_share * calm.served * full_use_ / calm.use;
  if (room <= *amount_ * (1 + first_step)) return;
  amount_ = std::min(room, *amount_ * longest_leap);
  last_rise_ = now;
  leapt_ = true;
  next_step_ = std::max(next_step_, now + between_steps);
}

}  // namespace ocelli

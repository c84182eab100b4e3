#include "pipeline/engine/route_planner.h"

#include <algorithm>
#include <utility>

namespace ocelli {
namespace {

constexpr std::chrono::seconds keyframe_patience{5};
constexpr int most_doublings = 10;  // of a second between tries

}  // namespace

bool RoutePlanner::ask_again() {
  ask_again_ = asking_;
  return ask();
}

bool RoutePlanner::ask() {
  return !std::exchange(asking_, true);
}

bool RoutePlanner::answer(std::optional<RoutePlan> plan, Instant now) {
  plan_ = std::move(plan);
  due_ = now;
  tired_ = false;
  tries_ = 0;
  asking_ = std::exchange(ask_again_, false);
  return asking_;
}

const RoutePlan* RoutePlanner::plan_for(const StreamFormat& format) const {
  return plan_ && *plan_->format == format ? &*plan_ : nullptr;
}

const RoutePlan* RoutePlanner::move_for(const StreamFormat& format, DecodeRoute present, Instant now) {
  if (plan_ && plan_->route == present) plan_.reset();
  return now >= due_ ? plan_for(format) : nullptr;
}

RoutePlan RoutePlanner::take() {
  taken_ = std::exchange(plan_, std::nullopt).value();
  return taken_;
}

void RoutePlanner::try_again(Instant now) {
  if (plan_) return;
  plan_ = taken_;
  due_ = now + std::chrono::seconds((1 << std::min(tries_++, most_doublings)) - 1);
}

bool RoutePlanner::tires_of_waiting(Instant now, DecodeRoute present) {
  if (!plan_ || plan_->route == present || present == DecodeRoute::none) return false;
  return now > due_ + keyframe_patience && !std::exchange(tired_, true);
}

}  // namespace ocelli

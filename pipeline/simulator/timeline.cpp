#include "pipeline/simulator/timeline.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "vision/error.h"

namespace ocelli {
namespace {

// For a clip whose times give no rate, such as one of a single frame.
MediaTime declared_frame_time(const AccessUnit& unit) {
  constexpr double usual_fps = 25;
  const double fps = unit.format && unit.format->declared_fps > 0 ? unit.format->declared_fps : usual_fps;
  return std::max(std::chrono::round<MediaTime>(Seconds(1 / fps)), MediaTime{1});
}

// Multiples of an irrational number fill 0 to 1 evenly, however many are taken.
double spread(int index, double irrational) {
  return std::fmod(index * irrational, 1);
}

}  // namespace

Timeline::Timeline(std::vector<AccessUnit> units, std::optional<MediaTime> length)
    : units_(std::move(units)) {
  if (units_.empty() || !units_.front().keyframe) {
    throw Error(ErrorCode::invalid_argument, "a simulated camera's clip must start with a keyframe");
  }
  for (const AccessUnit& each : units_) {
    if (each.keyframe) keyframes_.push_back(std::ssize(instants_));
    instants_.push_back(each.time);
  }
  std::ranges::sort(instants_);
  const MediaTime span = instants_.back() - instants_.front();
  length_ = span > MediaTime{} ? span + span / (std::ssize(units_) - 1)
                               : declared_frame_time(units_.front()) * std::ssize(units_);
  if (!length) return;

  const auto stretch = [first = instants_.front(), factor = Seconds(*length) / length_](MediaTime& time) {
    time = first + std::chrono::round<MediaTime>((time - first) * factor);
  };
  std::ranges::for_each(units_, stretch, &AccessUnit::time);
  std::ranges::for_each(instants_, stretch);
  length_ = *length;
}

MediaTime Timeline::due(std::int64_t slot) const {
  const std::int64_t count = std::ssize(units_);
  return slot / count * length_ + instants_[slot % count] - instants_.front();
}

MediaTime Timeline::display_delay(std::int64_t slot) const {
  return unit(slot).time - instants_[slot % std::ssize(units_)];
}

std::int64_t Timeline::slot_after(MediaTime time) const {
  const auto within = std::ranges::upper_bound(instants_, instants_.front() + time % length_);
  return time / length_ * std::ssize(units_) + (within - instants_.begin());
}

std::int64_t Timeline::keyframe_at_or_before(std::int64_t slot) const {
  const std::int64_t within = slot % std::ssize(units_);
  return slot - within + *std::prev(std::ranges::upper_bound(keyframes_, within));
}

MediaTime Timeline::start_of_camera(int index, int count) const {
  const auto group =
      static_cast<std::size_t>(spread(index, std::numbers::sqrt2) * static_cast<double>(keyframes_.size()));
  const std::int64_t end = group + 1 < keyframes_.size() ? keyframes_[group + 1] : std::ssize(units_);
  const std::int64_t slot = keyframes_[group] + (end - keyframes_[group]) * index / count;
  return due(slot) +
         std::chrono::floor<MediaTime>((due(slot + 1) - due(slot)) * spread(index, std::numbers::phi));
}

}  // namespace ocelli

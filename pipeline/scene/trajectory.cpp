#include "pipeline/scene/trajectory.h"

#include <algorithm>
#include <cmath>

namespace ocelli {
namespace {

// Standard deviations, in object sizes and seconds.
constexpr double first_position = 0.1;
constexpr double first_speed = 3;
constexpr double speed_change = 0.7;  // over one second

}  // namespace

Trajectory::Trajectory(Span first)
    : middle_(first.middle()),
      length_(first.length()),
      position_variance_(first_position * first_position),
      speed_variance_(first_speed * first_speed) {}

double Trajectory::doubt() const {
  return std::sqrt(position_variance_);
}

void Trajectory::advance(Seconds step) {
  const double t = step.count();
  const double noise = speed_change * speed_change * t;
  middle_ += speed_ * t;
  position_variance_ += t * (2 * covariance_ + t * (speed_variance_ + noise / 3));
  covariance_ += t * (speed_variance_ + noise / 2);
  speed_variance_ += noise;
}

void Trajectory::correct(double middle, double error) {
  const double variance = position_variance_ + error * error;
  const double position_gain = position_variance_ / variance;
  const double speed_gain = covariance_ / variance;
  const double surprise = middle - middle_;
  middle_ += position_gain * surprise;
  speed_ += speed_gain * surprise;
  speed_variance_ -= speed_gain * covariance_;
  covariance_ *= 1 - position_gain;
  position_variance_ *= 1 - position_gain;
}

void Trajectory::confine(Span bounds) {
  const double play = std::abs(bounds.length() - length_) / 2;
  middle_ = std::clamp(middle_, bounds.middle() - play, bounds.middle() + play);
}

}  // namespace ocelli

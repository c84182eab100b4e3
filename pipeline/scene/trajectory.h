#pragma once

#include "vision/time.h"

namespace ocelli {

// An interval along one axis of the picture, in source pixels.
struct Span {
  double low = 0;
  double high = 0;

  double middle() const { return (low + high) / 2; }
  double length() const { return high - low; }
};

// Where an object is along one axis: a Kalman filter of position and speed. Its variances are in units of the
// object's own size, so one tuning serves near and far, at any resolution and frame rate.
class Trajectory {
 public:
  explicit Trajectory(Span first);

  Span span() const { return {middle_ - length_ / 2, middle_ + length_ / 2}; }
  // The standard deviation of its position, in object sizes.
  double doubt() const;

  void advance(Seconds step);
  // `error` is the standard deviation of this sighting, in object sizes.
  void correct(double middle, double error);
  // Moves the length this share of the way.
  void resize(double length, double share) { length_ += share * (length - length_); }
  // Moves it no further than it takes to lie within `bounds`, or to cover them if it is the longer.
  void confine(Span bounds);

 private:
  double middle_;
  double length_;
  double speed_ = 0;  // pixels a second
  double position_variance_;
  double covariance_ = 0;
  double speed_variance_;
};

}  // namespace ocelli

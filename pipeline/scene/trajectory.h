#pragma once

#include "pipeline/scene/region.h"
#include "vision/time.h"

namespace ocelli {

// Where an object is along one axis: a Kalman filter of position and speed, and a running length. Variances
// are in units of the object's own size, so one tuning serves near and far, at any resolution and frame rate.
class Trajectory {
 public:
  enum class Axis { x, y };

  explicit Trajectory(Span first);

  Span span() const { return {middle_ - length_ / 2, middle_ + length_ / 2}; }
  // The standard deviation of its position, in object sizes.
  double doubt() const { return std::sqrt(position_variance_); }

  // Each frame starts with this, and goes on with one of the three below if the object is in sight.
  void advance(Seconds step);
  // The blob is the object, whatever its length was.
  void take(Span blob);
  // The blob is no other object's, but may be only part of this one, or include its shadow.
  void follow(Span blob);
  // The blob is shared. `group` encloses where all its objects should be.
  void follow_in_group(Span blob, Span group);
  // Changes its place and length, and not its speed.
  void place(Span span);
  void halt() { speed_ = 0; }

  // The detector's box for the object. An end of it at an end of `view` is not the object's own.
  void measure(Span box, Span view, double confidence, Axis axis);
  // The blob is the object's alone, but its length is the detector's to say.
  void carry(Span blob);
  // A measurement has come late: `age` ago, this was `then` and should have been `revised`.
  void revise(Trajectory then, Trajectory revised, Seconds age);

 private:
  void correct(double surprise, double error);
  void resize(double length, double seconds);
  void confine(Span bounds);

  double middle_;
  double length_;
  double speed_ = 0;  // pixels a second
  double position_variance_;
  double covariance_ = 0;
  double speed_variance_;
  Seconds step_{};
  bool measured_ = false;  // by the detector
};

}  // namespace ocelli

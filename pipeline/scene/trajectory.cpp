#include "pipeline/scene/trajectory.h"

namespace ocelli {
namespace {

// Standard deviations, in object sizes and seconds.
constexpr double first_speed = 3;
constexpr double speed_change = 0.7;  // over one second
constexpr double whole_error = 0.05;  // of a position from both ends of a blob
constexpr double end_error = 0.15;    // from one end
constexpr double group_error = 0.2;   // from one end of a shared blob
constexpr double carry_error = 0.1;   // from a blob, against the detector's box
constexpr double carry_end_error = 0.3;
constexpr double sway = 0.2;  // of that box about the object's course over one second, as limbs swing

// A blob whose length differs by more than this share is part of the object, or more than it.
constexpr double length_tolerance = 0.25;
// Time constants of the length: within that tolerance, beyond it, and in a group.
constexpr double resize_seconds = 0.3;
constexpr double doubtful_resize_seconds = 1;
constexpr double group_resize_seconds = 3;

// How the detector's boxes count along one axis. A stride changes a walker's width, and not their height.
struct BoxRule {
  double error;       // of the position
  double weight;      // of the length, against the running one
  bool keeps_length;  // so that a box of another length shows part of the object, or more than it
};
constexpr BoxRule across{0.05, 0.2, false};
constexpr BoxRule down{0.08, 0.6, true};
constexpr double cut_margin = 0.03;  // of its length

double smaller(double a, double b) {
  return std::abs(a) < std::abs(b) ? a : b;
}

}  // namespace

Trajectory::Trajectory(Span first)
    : middle_(first.middle()),
      length_(first.length()),
      position_variance_(whole_error * whole_error),
      speed_variance_(first_speed * first_speed) {}

void Trajectory::advance(Seconds step) {
  step_ = step;
  const double t = step.count();
  const double noise = speed_change * speed_change * t;
  middle_ += speed_ * t;
  position_variance_ += t * (2 * covariance_ + t * (speed_variance_ + noise / 3));
  if (measured_) position_variance_ += sway * sway * t;
  covariance_ += t * (speed_variance_ + noise / 2);
  speed_variance_ += noise;
}

void Trajectory::take(Span blob) {
  correct(blob.middle() - middle_, whole_error);
  place(blob);
}

void Trajectory::place(Span span) {
  middle_ = span.middle();
  length_ = span.length();
}

void Trajectory::follow(Span blob) {
  if (std::abs(blob.length() - length_) <= length_tolerance * length_) {
    correct(blob.middle() - middle_, whole_error);
    resize(blob.length(), resize_seconds);
    return;
  }
  // The end that is nearer to where it should be is taken for the object's own.
  correct(smaller(blob.low - span().low, blob.high - span().high), end_error);
  resize(blob.length(), doubtful_resize_seconds);
  confine(blob);
}

void Trajectory::measure(Span box, Span view, double confidence, Axis axis) {
  const BoxRule& rule = axis == Axis::x ? across : down;
  const double error = rule.error / confidence;
  const double low = box.low - span().low;
  const double high = box.high - span().high;
  const bool cut_low = box.low <= view.low + cut_margin * length_;
  const bool cut_high = box.high >= view.high - cut_margin * length_;
  measured_ = true;
  if (cut_low != cut_high) {
    correct(cut_low ? high : low, error);
    if (box.length() > length_) place(box);
    return;
  }
  const bool partial = rule.keeps_length && std::abs(box.length() - length_) > length_tolerance * length_;
  correct(partial ? smaller(low, high) : box.middle() - middle_, error);
  length_ += rule.weight * confidence * (box.length() - length_);
}

void Trajectory::carry(Span blob) {
  if (std::abs(blob.length() - length_) <= length_tolerance * length_) {
    correct(blob.middle() - middle_, carry_error);
    resize(blob.length(), doubtful_resize_seconds);
  } else {
    correct(smaller(blob.low - span().low, blob.high - span().high), carry_end_error);
  }
}

void Trajectory::revise(Trajectory then, Trajectory revised, Seconds age) {
  measured_ = revised.measured_;
  then.advance(age);
  revised.advance(age);
  middle_ += revised.middle_ - then.middle_;
  speed_ += revised.speed_ - then.speed_;
  length_ *= revised.length_ / then.length_;
  // Blobs may have told more since.
  if (age > Seconds::zero() && revised.position_variance_ > position_variance_) return;
  position_variance_ = revised.position_variance_;
  covariance_ = revised.covariance_;
  speed_variance_ = revised.speed_variance_;
}

// Each end of the blob belongs to the member that is outermost there. One in the middle keeps its course.
void Trajectory::follow_in_group(Span blob, Span group) {
  const Span expected = span();
  const double low = blob.low - expected.low;
  const double high = blob.high - expected.high;
  const bool lowest = expected.low <= group.low;
  const bool highest = expected.high >= group.high;
  if (lowest && highest) {
    correct(smaller(low, high), group_error);
  } else if (lowest || highest) {
    correct(lowest ? low : high, group_error);
  }
  // Those who go side by side still grow and shrink with their distance.
  if (length_ >= (1 - length_tolerance) * blob.length()) resize(blob.length(), group_resize_seconds);
  confine(blob);
}

void Trajectory::correct(double surprise, double error) {
  const double variance = position_variance_ + error * error;
  const double position_gain = position_variance_ / variance;
  const double speed_gain = covariance_ / variance;
  middle_ += position_gain * surprise;
  speed_ += speed_gain * surprise;
  speed_variance_ -= speed_gain * covariance_;
  covariance_ *= 1 - position_gain;
  position_variance_ *= 1 - position_gain;
}

void Trajectory::resize(double length, double seconds) {
  length_ += (1 - std::exp(-step_.count() / seconds)) * (length - length_);
}

// Moves it no further than it takes to lie within the bounds, or to cover them if it is the longer.
void Trajectory::confine(Span bounds) {
  const double play = std::abs(bounds.length() - length_) / 2;
  middle_ = std::clamp(middle_, bounds.middle() - play, bounds.middle() + play);
}

}  // namespace ocelli

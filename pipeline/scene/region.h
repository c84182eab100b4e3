#pragma once

#include <algorithm>
#include <cmath>

namespace ocelli {

// An interval along one axis of the picture, in source pixels.
struct Span {
  double low = 0;
  double high = 0;

  double middle() const { return (low + high) / 2; }
  double length() const { return high - low; }
};

// A box in source pixels, whole or not.
struct Region {
  Span x;
  Span y;

  double area() const { return x.length() * y.length(); }
  // The unit of an object's distances.
  double size() const { return std::sqrt(area()); }
};

// Negative by the gap between them.
inline double overlap(Span a, Span b) {
  return std::min(a.high, b.high) - std::max(a.low, b.low);
}

// Whether the blob reaches the picture's edge, so that there may be more of it.
inline bool cut(Span blob, Span picture) {
  return blob.low <= picture.low || blob.high >= picture.high;
}

// Negative where they overlap.
inline double gap_between(const Region& a, const Region& b) {
  return -std::min(overlap(a.x, b.x), overlap(a.y, b.y));
}

inline double shared_area(const Region& a, const Region& b) {
  return std::max(0.0, overlap(a.x, b.x)) * std::max(0.0, overlap(a.y, b.y));
}

// Intersection over union.
inline double likeness(const Region& a, const Region& b) {
  const double shared = shared_area(a, b);
  return shared / (a.area() + b.area() - shared);
}

inline Region enclosing(const Region& a, const Region& b) {
  return {{std::min(a.x.low, b.x.low), std::max(a.x.high, b.x.high)},
          {std::min(a.y.low, b.y.low), std::max(a.y.high, b.y.high)}};
}

}  // namespace ocelli

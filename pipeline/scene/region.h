#pragma once

#include <algorithm>
#include <cmath>

#include "vision/geometry.h"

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

inline Region region_of(Box box) {
  const auto span = [](double start, double length) { return Span{start, start + length}; };
  return {span(box.x, box.width), span(box.y, box.height)};
}

inline Region region_of(Size picture) {
  return region_of(Box{0, 0, picture.width, picture.height});
}

// How far both ends have moved the same way. An end at the picture's edge is not the object's.
inline double shift(Span from, Span to, Span picture) {
  const double low = to.low - from.low;
  const double high = to.high - from.high;
  if (from.low <= picture.low && high > 0) return high;
  if (from.high >= picture.high && low < 0) return -low;
  return low * high > 0 ? std::min(std::abs(low), std::abs(high)) : 0;
}

inline double shift(const Region& from, const Region& to, const Region& picture) {
  return std::hypot(shift(from.x, to.x, picture.x), shift(from.y, to.y, picture.y));
}

// By this share of its length at each end of each axis.
inline Region grown(const Region& region, double share) {
  const auto longer = [&](Span span) {
    return Span{span.low - share * span.length(), span.high + share * span.length()};
  };
  return {longer(region.x), longer(region.y)};
}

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

// The share of `region` that lies in `by`.
inline double cover(const Region& region, const Region& by) {
  return shared_area(region, by) / region.area();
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

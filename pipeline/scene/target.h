#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "pipeline/scene/trajectory.h"

namespace ocelli {

// A box in source pixels, whole or not.
struct Region {
  Span x;
  Span y;

  double area() const { return x.length() * y.length(); }
  // The unit of an object's distances.
  double size() const { return std::sqrt(area()); }
};

inline double shared_area(const Region& a, const Region& b) {
  const auto shared = [](Span p, Span q) {
    return std::max(0.0, std::min(p.high, q.high) - std::max(p.low, q.low));
  };
  return shared(a.x, b.x) * shared(a.y, b.y);
}

inline Region enclosing(const Region& a, const Region& b) {
  return {{std::min(a.x.low, b.x.low), std::max(a.x.high, b.x.high)},
          {std::min(a.y.low, b.y.low), std::max(a.y.high, b.y.high)}};
}

// What the tracker believes of one object.
struct Target {
  Trajectory x;
  Trajectory y;
  Region first;
  Region last;  // as last seen
  MediaTime born{};
  MediaTime seen{};
  MediaTime distinct{};  // when it was last told apart from every other target
  std::int64_t id = 0;   // 0 until it is confirmed

  Region region() const { return {x.span(), y.span()}; }
};

}  // namespace ocelli

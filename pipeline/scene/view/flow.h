#pragma once

#include "pipeline/scene/view/coarse_picture.h"

namespace ocelli::view {

// How one glance lies against an earlier one.
struct Flow {
  bool still = true;  // most of it is in place, or shows nothing
  bool gone = false;  // nearly all of it is out of place
  // If it has gone as a whole, which nothing but the camera makes it do: how far in cells, and which way.
  double distance = 0;
  double right = 0;
  double down = 0;
  double outward = 0;

  bool moved() const { return distance > 0; }
  bool reverses(const Flow& other) const {
    return moved() && other.moved() && right * other.right + down * other.down + outward * other.outward < 0;
  }
};

Flow flow_between(const Glance& before, const Glance& now);

}  // namespace ocelli::view

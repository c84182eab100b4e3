#pragma once

#include "pipeline/calibration/capacity_estimator.h"

// The ledger's own view of costs and limits.
namespace ocelli {

struct Budget {
  Amounts limit;
  Amounts used;
  int watermark = 0;
};

struct Allowance {
  Amounts limit;
  Amounts fixed;
  double headroom = 0;
  int watermark = 0;

  Budget with(Amounts committed) const { return {limit, committed += fixed, watermark}; }
};

struct Claim {
  Amounts demand;
  std::optional<Amounts> spill;
  std::optional<Amounts> shared;
};

struct Way {
  DecodeRoute route = DecodeRoute::none;
  Amounts demand;
};

Way next_way(const Budget& budget, const Claim& claim);
Room room_for(const Budget& budget, const Claim& claim, double headroom);

}  // namespace ocelli

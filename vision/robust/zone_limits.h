#pragma once

#include <span>
#include <utility>
#include <vector>

#include "vision/robust/step.h"

namespace ocelli::robust {

// The limits of each cell of one camera, where zones have a sensitivity of their own. A cell takes the
// highest sensitivity of any of its pixels, so no pixel is watched less closely than was asked.
class ZoneLimits {
 public:
  // Works them out again if the sensitivities or their zones differ from the last ones, and says whether they
  // did. `size` is always the same.
  bool update(const AnalysisSettings& settings, Size size);
  // For Step::cell_limits. Empty while no zone has a sensitivity.
  std::span<const Limits> cells() const { return cells_; }

 private:
  std::vector<std::pair<Polygon, double>> zones_;
  double elsewhere_ = 0;
  std::vector<Limits> cells_;
};

}  // namespace ocelli::robust

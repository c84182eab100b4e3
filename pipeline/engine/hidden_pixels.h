#pragma once

#include <memory>
#include <vector>

#include "vision/bit_plane.h"
#include "vision/settings.h"

namespace ocelli {

// The pixels of one camera's frames that no look may show: those of its privacy and ignored areas, and those
// beside them whose colour a picture would blank. One thread at a time.
class HiddenPixels {
 public:
  // Null without an area. It is drawn again only when the areas or the size change, and never written to.
  std::shared_ptr<const BitPlane> of(const AnalysisSettings& settings, Size source);

 private:
  std::vector<Polygon> areas_;
  std::shared_ptr<const BitPlane> plane_;
};

}  // namespace ocelli

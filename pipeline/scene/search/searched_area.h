#pragma once

#include <span>
#include <vector>

#include "pipeline/scene/search/sightings.h"
#include "vision/settings.h"

namespace ocelli::search {

// The region of a search, less every cell that a privacy area reaches into. Each question takes constant
// time.
class SearchedArea {
 public:
  // An empty region is the whole picture.
  SearchedArea(const Polygon& region, std::span<const Polygon> privacy);

  // The share of the cells that it reaches into which are among these.
  double share(const Cells& cells) const;
  bool meets(FineBox box) const;
  bool hides(Point point) const;

 private:
  Cells hidden_{};
  Cells cells_{};
  int cell_count_ = 0;
  std::vector<int> sums_;  // for each corner of a unit, its units above and to the left of that
};

}  // namespace ocelli::search

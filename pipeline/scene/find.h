#pragma once

#include <optional>

#include "pipeline/scene/region.h"
#include "vision/object_class.h"

namespace ocelli {

// A detection, and what it has been found to show.
struct Find {
  Region box;
  Classification classification;
  Region view;       // the picture, less what nearer objects hide at either side of the box
  bool cut = false;  // by the edge of its look, so that there is more of the object than the box
  bool in_foreground = false;
  std::optional<int> target;

  bool reaches(double confidence) const {
    return classification.confidence >= static_cast<float>(confidence);
  }
};

}  // namespace ocelli

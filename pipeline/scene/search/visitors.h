#pragma once

#include <map>
#include <vector>

#include "pipeline/scene/search/moments.h"
#include "pipeline/scene/search/searched_area.h"

namespace ocelli::search {

// A second in which a track's box reached into the area.
struct Presence {
  std::int64_t second = 0;
  bool moving = false;  // by a cell or more from one step to the next
};

// In order of time. Between two steps a box moves evenly, so a fast track cannot leap over the area.
std::vector<Presence> presence_of(const Trail& trail, const SearchedArea& area);

// The tracks that have been in the area, for as long as a moment may need their paths.
class Visitors {
 public:
  // Trails come in the order of their windows, and `seconds` are those of the window in which it was there.
  void add(const Trail& trail, Period window, const std::vector<std::int64_t>& seconds,
           const SearchedArea& area);
  std::vector<Path> paths(Period moment) const;
  void forget_before(std::int64_t second);

 private:
  struct Foot {
    std::int64_t tick = 0;
    Point point;
  };
  struct Visitor {
    ObjectClass kind = ObjectClass::unknown;
    std::vector<std::int64_t> seconds;  // not empty
    std::vector<Foot> feet;
  };

  std::map<Trail::Key, Visitor> visitors_;
};

}  // namespace ocelli::search

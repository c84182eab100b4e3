#pragma once

#include <algorithm>
#include <random>

#include "pipeline/scene/search/sightings.h"

namespace ocelli::testing {

// Spells of activity, of quiet and of not watching, of any length up to some minutes. They are tidy.
inline search::Sightings random_sightings(std::mt19937& random, search::Period period) {
  using namespace search;
  const auto up_to = [&](int most) { return static_cast<int>(random() % (most + 1)); };
  const auto some_box = [&] {
    const auto unit = [](int value) { return static_cast<std::uint8_t>(std::min(value, fine_side - 1)); };
    const int left = up_to(fine_side - 1);
    const int top = up_to(fine_side - 1);
    return FineBox{unit(left), unit(top), unit(left + up_to(60)), unit(top + up_to(60))};
  };
  Sightings seen;
  for (std::int64_t start = period.start, end = 0; start < period.end; start = end) {
    end = std::min(period.end, start + 1 + up_to(up_to(1) == 0 ? 5 : 400));
    if (up_to(5) == 0) continue;
    seen.watched.push_back({start, end});
    if (up_to(1) == 0) continue;
    for (std::int64_t second = start; second < end; second += 1 + up_to(1) * up_to(1) * up_to(3)) {
      Cells& cells = seen.foreground.emplace_back(Foreground{second}).cells;
      for (int rows = up_to(12); rows > 0; --rows) cells[up_to(grid_side - 1)] = random();
    }
    Trail trail{{start * ticks_per_second, up_to(3)}, static_cast<ObjectClass>(up_to(3))};
    FineBox box = some_box();
    for (auto tick = trail.key.first; tick < end * ticks_per_second;
         tick += 1 + up_to(up_to(9) == 0 ? 150 : 15)) {
      if (up_to(9) == 0) box = some_box();
      trail.steps.push_back({tick, box});
    }
    seen.trails.push_back(trail);
  }
  seen.tidy();
  return seen;
}

}  // namespace ocelli::testing

#pragma once

#include <vector>

#include "pipeline/scene/view/coarse_picture.h"

namespace ocelli::view {

// Where a camera sees motion. It is stored as it lies in memory.
struct HeatMap {
  Grid busy{};  // the share of the time with foreground, over about the last day
  Seconds observed{};
  Grid restless{};  // the share of the spells in which the cell changed, over about the last five minutes
  std::int64_t spells = 0;
  Grid travelled{};  // 1 where a track has just gone by. It fades to 0 over a month
};

// Adds one camera's block statistics to its heat map. One thread at a time.
class HeatGauge {
 public:
  // Returns whether a spell, of a few seconds, has ended.
  bool observe(const BlockStats& block_stats, Seconds elapsed, HeatMap& map);
  // An object on its way covers these cells. The map learns that when the spell ends.
  void note_travel(Box cells);

 private:
  std::array<std::uint16_t, BlockStats::cell_count> luma_{};  // of the sample before
  std::array<std::uint8_t, BlockStats::cell_count> held_{};   // whether it had foreground
  std::array<std::uint8_t, BlockStats::cell_count> stirred_{};
  CellSet travelled_;
  Seconds spell_{};
};

struct RestlessArea {
  Box cells;
  bool clock = false;  // burned-in text near the top or bottom; then `cells` holds the whole line
};

// Around what never stops moving, outside `ignored`. `detail` is that of the proper view.
std::vector<RestlessArea> restless_areas(const HeatMap& map, const Grid& detail, const CellSet& ignored);
// Those that no object has travelled through.
std::vector<Box> areas_to_ignore(const HeatMap& map, const Grid& detail, const CellSet& ignored);

// Whether the map has seen enough to tell what never stops.
bool knows_restless_areas(const HeatMap& map);
// Whether the cells lie in what looks like a line of burned-in text.
bool lies_in_text(Box cells, const Grid& detail);

}  // namespace ocelli::view

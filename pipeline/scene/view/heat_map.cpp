#include "pipeline/scene/view/heat_map.h"

#include <algorithm>
#include <cstdlib>
#include <optional>

namespace ocelli::view {
namespace {

constexpr Seconds busy_memory{24 * 3600};
constexpr Seconds travel_memory{30 * 24 * 3600};
// Long enough for a clock's last digit to have changed in most of its cells.
constexpr Seconds spell{2.9};
constexpr std::int64_t spells_remembered = 100;
constexpr std::int64_t least_spells = 5;
constexpr float never_stops = 0.85F;
// Of a cell's luma between two samples. Outside the foreground it must be more than a keyframe makes.
constexpr int foreground_step = 3 * BlockCell::luma_unit;
constexpr int background_step = 10 * BlockCell::luma_unit;
// A spell in which more of the cells changed is one of shaking or of changing light, and singles out nothing.
constexpr float everywhere = 0.4F;

// Burned-in text, in cells and in gray levels a pixel.
constexpr Size largest_digits{16, 7};
constexpr int longest_text = 32;
constexpr int widest_space = 2;
constexpr float least_text_detail = 20;

// Takes the cells that hang together with `seed`, across gaps of one, out of `cells`.
Box take_group(CellSet& cells, int seed) {
  int left = BlockStats::columns;
  int top = BlockStats::rows;
  int right = 0;
  int bottom = 0;
  cells.reset(seed);
  for (std::vector<int> open{seed}; !open.empty();) {
    const Box cell{open.back() % BlockStats::columns, open.back() / BlockStats::columns, 1, 1};
    open.pop_back();
    left = std::min(left, cell.x);
    top = std::min(top, cell.y);
    right = std::max(right, cell.x + 1);
    bottom = std::max(bottom, cell.y + 1);
    for_cells(widened(cell, 2), [&](int near) {
      if (cells.test(near)) open.push_back(near);
      cells.reset(near);
    });
  }
  return {left, top, right - left, bottom - top};
}

float mean_over(const Grid& grid, Box cells) {
  float sum = 0;
  for_cells(cells, [&](int i) { sum += grid[i]; });
  return sum / static_cast<float>(cells.width * cells.height);
}

// Only the seconds never stop, but the minutes and the date would each start motion when their turn came.
Box whole_line(Box digits, const Grid& detail) {
  const float like_text = mean_over(detail, digits) / 2;
  const auto reach = [&](int from, int direction) {
    int last = from;
    for (int x = from; x >= 0 && x < BlockStats::columns && std::abs(x - last) <= widest_space + 1 &&
                       std::abs(x - from) < longest_text;
         x += direction) {
      if (mean_over(detail, {x, digits.y, 1, digits.height}) >= like_text) last = x;
    }
    return last;
  };
  const int left = reach(digits.x, -1);
  return {left, digits.y, reach(digits.x + digits.width - 1, 1) + 1 - left, digits.height};
}

std::optional<Box> clock_around(Box cells, const Grid& detail) {
  const bool at_border =
      cells.y + cells.height <= BlockStats::rows / 4 || cells.y >= BlockStats::rows * 3 / 4;
  if (!at_border || cells.width > largest_digits.width || cells.height > largest_digits.height ||
      mean_over(detail, cells) < least_text_detail) {
    return std::nullopt;
  }
  const Box line = whole_line(cells, detail);
  return line.width >= 3 * line.height ? std::optional(line) : std::nullopt;
}

}  // namespace

bool HeatGauge::observe(const BlockStats& block_stats, Seconds elapsed, HeatMap& map) {
  map.observed += elapsed;
  const auto rate = static_cast<float>(elapsed / std::min(map.observed, busy_memory));
#pragma GCC ivdep
  for (int i = 0; i < BlockStats::cell_count; ++i) {
    const PackedCell cell(block_stats.cells[i]);
    const int held = cell.foreground() > 0 ? 1 : 0;
    map.busy[i] = approached(map.busy[i], static_cast<float>(held), rate);
    const int step = held != 0 ? foreground_step : background_step;
    stirred_[i] |= (held ^ held_[i]) | (std::abs(cell.luma() - luma_[i]) > step ? 1 : 0);
    held_[i] = static_cast<std::uint8_t>(held);
    luma_[i] = static_cast<std::uint16_t>(cell.luma());
  }
  spell_ += elapsed;
  if (spell_ < spell) return false;

  if (share_of_cells([&](int i) { return stirred_[i] != 0; }) < everywhere) {
    Grid stirred;
    std::ranges::copy(stirred_, stirred.begin());
    approach(map.restless, stirred, 1.0F / static_cast<float>(std::min(++map.spells, spells_remembered)));
  }
  const auto faded = static_cast<float>(spell_ / travel_memory);
  for (int i = 0; i < BlockStats::cell_count; ++i) {
    map.travelled[i] = travelled_[i] ? 1 : std::max(map.travelled[i] - faded, 0.0F);
  }
  travelled_.reset();
  stirred_ = {};
  spell_ = {};
  return true;
}

void HeatGauge::note_travel(Box cells) {
  for_cells(cells, [&](int i) { travelled_.set(i); });
}

bool knows_restless_areas(const HeatMap& map) {
  return map.spells >= least_spells;
}

// Unlike a hedge or a fence, text has much more detail than what lies above and below it.
bool lies_in_text(Box cells, const Grid& detail) {
  const std::optional<Box> line = clock_around(cells, detail);
  if (!line) return false;
  const auto plain = [&](int row) {
    return row < 0 || row >= BlockStats::rows ||
           mean_over(detail, {line->x, row, line->width, 1}) < mean_over(detail, *line) / 2;
  };
  // A blob may be only the upper or the lower part of a digit.
  const int reach = std::max(line->height, 2);
  return plain(line->y - reach) && plain(line->y + line->height - 1 + reach);
}

std::vector<RestlessArea> restless_areas(const HeatMap& map, const Grid& detail, const CellSet& ignored) {
  std::vector<RestlessArea> areas;
  if (!knows_restless_areas(map)) return areas;
  CellSet cells;
  for (int i = 0; i < BlockStats::cell_count; ++i) cells[i] = map.restless[i] >= never_stops && !ignored[i];
  for (int i = 0; i < BlockStats::cell_count; ++i) {
    if (!cells[i]) continue;
    const Box group = take_group(cells, i);
    const std::optional<Box> clock = clock_around(group, detail);
    const Box area = widened(clock.value_or(group), 1);
    areas.push_back({area, clock.has_value()});
    for_cells(area, [&](int covered) { cells.reset(covered); });
  }
  return areas;
}

std::vector<Box> areas_to_ignore(const HeatMap& map, const Grid& detail, const CellSet& ignored) {
  // Without the ways and their verges, so that a tree beside one is still an area of its own.
  CellSet left_out = ignored;
  for (int i = 0; i < BlockStats::cell_count; ++i) {
    if (map.travelled[i] <= 0) continue;
    for_cells(widened({i % BlockStats::columns, i / BlockStats::columns, 1, 1}, 2),
              [&](int near) { left_out.set(near); });
  }
  std::vector<Box> areas;
  for (const RestlessArea& area : restless_areas(map, detail, left_out)) {
    if (mean_over(map.travelled, area.cells) <= 0) areas.push_back(area.cells);
  }
  return areas;
}

}  // namespace ocelli::view

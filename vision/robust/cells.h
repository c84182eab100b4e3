#pragma once

#include "vision/robust/palette.h"

// What a patch's edges say about a change. New light leaves them where they were. An object's outline is in
// the frame and not in the background; the outline of the ghost that one leaves is the other way round.
namespace ocelli::robust {

inline constexpr int ghost_patience = 2;
inline constexpr int plain_patience = 24;
inline constexpr int object_patience = 128;

// After judge_site() of the same site. The verdicts are still the previous frame's.
[[gnu::always_inline]] constexpr EdgeSums edge_sums(const State& state, const Scratch& scratch,
                                                    const Site& site) {
  const int i = site.index;
  const auto gradient = [&](const std::int16_t* plane, int from, int to) {
    return within((plane[i + to] - plane[i + from]) >> 2, -96, 96);
  };
  const int seen_x = gradient(scratch.seen, site.left, site.right);
  const int seen_y = gradient(scratch.seen, site.up, site.down);
  const int expected_x = gradient(scratch.expected, site.left, site.right);
  const int expected_y = gradient(scratch.expected, site.up, site.down);
  constexpr int flat_energy = 50;  // a patch without edges agrees on nothing
  const int energy =
      seen_x * seen_x + seen_y * seen_y + expected_x * expected_x + expected_y * expected_y + flat_energy;
  const int changed = exceeds(scratch.evidence[i], par - 1);

  const int still = exceeds(state.still[i], 1);
  const int outline_x = (state.verdict[i + site.left] ^ state.verdict[i + site.right]) & still;
  const int outline_y = (state.verdict[i + site.up] ^ state.verdict[i + site.down]) & still;
  const auto outline = [&](const std::int16_t* plane) {
    const auto contrast = [&](int from, int to) {
      return lesser(magnitude(plane[i + to] - plane[i + from]), 40 * level);
    };
    return pick(outline_x, contrast(site.far_left, site.far_right), 0) +
           pick(outline_y, contrast(site.far_up, site.far_down), 0);
  };
  return {pick(changed, energy, 0), pick(changed, 2 * (seen_x * expected_x + seen_y * expected_y), 0),
          outline(scratch.seen), outline(scratch.expected)};
}

// Agreement is judged over 3x3 cells, weighted to the middle. Outlines are judged over 5x5 to 9x9, as a
// larger picture has larger objects, and a part of one that matches its background looks like a ghost.
constexpr EdgeSums sums_around(const Scratch& scratch, const Grid& grid, int column, int row) {
  const int radius = within(greater(grid.cells.width, grid.cells.height) / 10, 2, 4);
  const auto around = [&](int distance, const auto& add) {
    for (int y = greater(row - distance, 0); y <= lesser(row + distance, grid.cells.height - 1); ++y) {
      for (int x = greater(column - distance, 0); x <= lesser(column + distance, grid.cells.width - 1); ++x)
        add(scratch.sums[y * grid.cells.width + x], x, y);
    }
  };
  EdgeSums total{};
  around(1, [&](const EdgeSums& cell, int x, int y) {
    const int weight = (2 - magnitude(x - column)) * (2 - magnitude(y - row));
    total += {.energy = weight * cell.energy, .agreement = weight * cell.agreement};
  });
  around(radius, [&](const EdgeSums& cell, int, int) {
    total += {.seen = cell.seen, .remembered = cell.remembered};
  });
  return total;
}

constexpr void rule_cell(const State& state, const Scratch& scratch, const Step& step, const Grid& grid,
                         int column, int row) {
  constexpr int clear_vote = 192;
  const EdgeSums sums = sums_around(scratch, grid, column, row);
  const int agreement_percent = sums.agreement / (sums.energy / 100 + 1);
  const int outline_vote = (sums.remembered - sums.seen) * 64 / ((sums.remembered + sums.seen) / 16 + 32);
  // What light has changed is learned as quickly as a ghost is.
  const int vote = greater(outline_vote, lesser(clear_vote + (agreement_percent - 50) * 32, 1024));
  const int cell = row * grid.cells.width + column;
  const int ghost = approach(state.ghost[cell], vote, step.ghost_rate);
  state.ghost[cell] = static_cast<std::int16_t>(ghost);
  const int patience = ghost < 0 ? object_patience : plain_patience;
  constexpr int stirring = 500'000;  // the energy of a short, clear outline
  const bool in_doubt = state.plan->settled_ms < young_ms && sums.energy > stirring;
  scratch.rulings[cell] = {3 * greater(agreement_percent - 32, 0),
                           ghost > clear_vote ? ghost_patience : patience,
                           in_doubt ? palette_around(state, scratch, grid, column, row) : Palette{}};
}

}  // namespace ocelli::robust

#pragma once

#include "vision/robust/judge.h"

// A young background still holds whatever stood in the first frame. Until time has told, the surroundings do:
// the true background tends to have the shades that are common around it, and an object the shades that come
// and go there.
namespace ocelli::robust {

inline constexpr int young_ms = 20'000;  // since the whole view last changed
inline constexpr int shade_bits = 8;     // a shade spans 16 gray levels
inline constexpr int shade_count = 16;

// A byte for each shade. An array with a variable index could not stay in a GPU's registers.
class ShadeCounts {
 public:
  constexpr void add(int luma, int count) {
    const int shade = luma >> shade_bits;
    const std::uint64_t added = static_cast<std::uint64_t>(count) << (shade % 8 * 8);
    dark_ += shade < 8 ? added : 0;
    bright_ += shade < 8 ? 0 : added;
  }
  // The shades on either side count half, so that little depends on where one ends.
  constexpr int about(int shade) const { return at(shade - 1) + 2 * at(shade) + at(shade + 1); }

 private:
  constexpr int at(int shade) const {
    if (shade < 0 || shade >= shade_count) return 0;
    return static_cast<int>((shade < 8 ? dark_ : bright_) >> (shade % 8 * 8) & 255);
  }

  std::uint64_t dark_ = 0;
  std::uint64_t bright_ = 0;
};

// Two steps for each doubling, from 2 to 12. A few are added to the count, so that chance makes no step.
constexpr int commonness(int count) {
  int steps = 0;
  for (int square = (count + 4) * (count + 4); square >= 8; square >>= 1) ++steps;
  return steps;
}

constexpr Palette palette_of(const ShadeCounts& resting, const ShadeCounts& changing) {
  constexpr int widespread = 20;  // of 128: such a shade is the scene's, whatever else has it too
  Palette palette{};
  for (int shade = 0; shade < shade_count; ++shade) {
    const int at_rest = resting.about(shade);
    const int bits = commonness(at_rest) << (shade % 8 * 4);
    palette.dark |= shade < 8 ? bits : 0;
    palette.bright |= shade < 8 ? 0 : bits;
    if (at_rest < widespread && changing.about(shade) > 4 + at_rest * 13 / 16) palette.moving |= 1 << shade;
  }
  return palette;
}

// From a lattice of sites around the cell, which is wider in a larger picture, as its objects are. After
// judge_site() of every site. The verdicts are still the previous frame's.
constexpr Palette palette_around(const State& state, const Scratch& scratch, const Grid& grid, int column,
                                 int row) {
  constexpr int side = 8;
  const int spacing = within(greater(grid.sites.width, grid.sites.height) / 40, cell_side, 3 * cell_side);
  const int corner = (cell_side - (side - 1) * spacing) / 2;
  // A change must also have been foreground, once there has been time for that, or ripples would count.
  const int too_soon = exceeds(200, state.plan->settled_ms);
  int samples = 0;
  int calm_samples = 0;
  ShadeCounts resting;
  ShadeCounts changing;
  for (int down = 0; down < side; ++down) {
    const int y = row * cell_side + corner + down * spacing;
    if (y < 0 || y >= grid.sites.height) continue;
    for (int across = 0; across < side; ++across) {
      const int x = column * cell_side + corner + across * spacing;
      const int inside = exceeds(x, -1) & exceeds(grid.sites.width, x);
      const int i = grid.index(within(x, 0, grid.sites.width - 1), y);
      const int evidence = scratch.evidence[i];
      const int changed = inside & (state.verdict[i] | too_soon) & exceeds(evidence, max_evidence - 1);
      const int calm = inside & exceeds(par, evidence);
      samples += inside;
      calm_samples += calm;
      resting.add(scratch.seen[i], calm);
      // Either may be the object.
      changing.add(scratch.seen[i], changed);
      changing.add(scratch.expected[i], changed);
    }
  }
  // Where little is calm, as in noise that is not yet learned, every shade would seem to move.
  return 16 * calm_samples > 5 * samples ? palette_of(resting, changing) : Palette{};
}

// After decide_site() of the same site, and only where the background has hardly been seen. Foreground that
// fits its surroundings better than its background does is the ground that an object has uncovered.
// Background of a shade that moves is an object that still overlaps the place where it began.
[[gnu::always_inline]] constexpr void revise_site(const State& state, const Scratch& scratch, int i,
                                                  const Palette& palette) {
  const int seen = scratch.seen[i] >> shade_bits;
  const int expected = scratch.expected[i] >> shade_bits;
  const auto common = [&](int shade) {
    return pick(exceeds(8, shade), palette.dark, palette.bright) >> ((shade & 7) * 4) & 15;
  };
  const int verdict = state.verdict[i];
  const int trust = state.trust[i];
  const int uncovered =
      verdict & exceeds(3 * ticks_per_second / 4, trust) & exceeds(common(seen), common(expected) + 1);
  const int lingering = ~verdict & exceeds(5 * ticks_per_second / 2, trust) & palette.moving >> seen;
  state.verdict[i] =
      static_cast<std::uint8_t>(pick(uncovered, uncovered_verdict, pick(lingering, whole_verdict, verdict)));
}

}  // namespace ocelli::robust

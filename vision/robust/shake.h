#pragma once

#include "vision/robust/sample.h"

// How far the camera has shaken: the shift at which the background's edges best fit the frame's, judged at a
// lattice of probes whose number does not depend on the picture's size.
namespace ocelli::robust {

inline constexpr Size lattice{40, 30};
inline constexpr int probe_count = lattice.width * lattice.height;
inline constexpr int max_shift = 16;  // shifts run from -16 to 15 pixels
inline constexpr int shifts_across = 2 * max_shift;
inline constexpr int shift_count = shifts_across * shifts_across;

// Only a camera that has lately shaken is worth the whole search, which takes four times as long.
constexpr int shift_range(const Plan& before) {
  return before.shake > 0 ? max_shift : max_shift / 2;
}

struct Probe {
  int x;  // of its site
  int y;
  Shift span;    // in pixels: to the right or down, in turn
  int contrast;  // in gray levels, of the background across the span; 0 where that is too near the border
  bool hidden;   // by foreground, in the previous frame

  constexpr bool guides_shift() const { return !hidden && magnitude(contrast) >= 8; }
};

// The plan is still the previous frame's.
constexpr Probe probe_at(const State& state, const Grid& grid, int number) {
  constexpr int span = 2;  // sites
  const int column = number % lattice.width;
  const int row = number / lattice.width;
  // Staggered, so that the probes do not all miss, or all hit, a straight edge.
  const int x = (column * 8 + row * 3 % 8) * grid.sites.width / (lattice.width * 8);
  const int y = (row * 8 + column * 5 % 8) * grid.sites.height / (lattice.height * 8);
  const int across = (column + row) % 2 * span;
  const int down = span - across;
  const auto clear = [range = shift_range(*state.plan)](int site, int side) {
    return 2 * site >= range && 2 * (site + span) + range <= side;
  };
  const int i = grid.index(x, y);
  const int contrast = clear(x, grid.picture.width) && clear(y, grid.picture.height)
                           ? (state.luma[0][i] - state.luma[0][grid.index(x + across, y + down)]) / kept_level
                           : 0;
  return {x, y, {2 * across, 2 * down}, contrast, (state.verdict[i] & 1) != 0};
}

constexpr int candidate_of(Shift shift) {
  return (shift.y + max_shift) * shifts_across + shift.x + max_shift;
}

constexpr Shift candidate_shift(int candidate) {
  return {candidate % shifts_across - max_shift, candidate / shifts_across - max_shift};
}

// For a probe whose contrast is not 0.
constexpr int frame_contrast(const FrameView& frame, const Probe& probe, Shift shift) {
  const int x = 2 * probe.x + shift.x;
  const int y = 2 * probe.y + shift.y;
  return luma_at(frame, x, y) - luma_at(frame, x + probe.span.x, y + probe.span.y);
}

// Capped, so that objects do not outvote the background. The sum over all probes fits 16 bits.
constexpr int misfit(int background_contrast, int contrast) {
  return lesser(magnitude(contrast - background_contrast), 32);
}

// The least of all candidates' ranks wins. Among near equals, that is the shortest shift.
constexpr int shift_rank(Shift shift, int misfits, int guides) {
  return (misfits + (magnitude(shift.x) + magnitude(shift.y)) * guides / 16) * shift_count +
         candidate_of(shift);
}

inline constexpr int unshifted_candidate = candidate_of({0, 0});

// The camera is taken to be steady unless enough edges clearly say otherwise.
constexpr Shift choose_shift(int least_rank, int unshifted_misfits, int guides) {
  const bool clear = guides >= probe_count / 32 && least_rank / shift_count * 8 < unshifted_misfits * 7;
  return clear ? candidate_shift(least_rank % shift_count) : Shift{0, 0};
}

}  // namespace ocelli::robust

#pragma once

#include "vision/robust/judge.h"

// From evidence to the mask.
namespace ocelli::robust {

inline constexpr int enough_evidence = 96;

// The weighted mean over 5x5 sites.
constexpr int pooled_evidence(const Scratch& scratch, const Site& site) {
  const auto row = [&](int step) {
    const std::uint8_t* at = scratch.evidence + site.index + step;
    return at[site.far_left] + 2 * (at[site.left] + at[0] + at[site.right]) + at[site.far_right];
  };
  return (row(site.far_up) + 2 * (row(site.up) + row(0) + row(site.down)) + row(site.far_down)) >> 6;
}

// Pooling blurs an outline; each pixel's own difference sharpens it again.
template <typename Quotient = Divide>
[[gnu::always_inline]] constexpr void decide_site(const State& state, const Scratch& scratch,
                                                  const Site& site, int discount, Quotient quotient = {}) {
  const int i = site.index;
  const int evidence = pooled_evidence(scratch, site) - discount;
  const int light = scratch.expected[i] - background_mean(state, i);
  const int scale = quotient(par << 12, scratch.luma_limit[i]);
  const auto pixel = [&](int number) {
    const int change =
        magnitude(scratch.luma[number][i] * level - (state.luma[number][i] >> kept_bits) - light);
    const int score = lesser((change * scale) >> 12, 2 * par);
    return exceeds(evidence + ((score - par) * 3 >> 3), enough_evidence) << (number + 1);
  };
  state.verdict[i] = static_cast<std::uint8_t>(exceeds(evidence, enough_evidence) | pixel(0) | pixel(1) |
                                               pixel(2) | pixel(3));
}

// For a pixel of the frame, which the shift may have brought in from beyond the background.
constexpr bool is_foreground(const State& state, const Grid& grid, Shift shift, int frame_x, int frame_y) {
  const int x = frame_x - shift.x;
  const int y = frame_y - shift.y;
  if (x < 0 || y < 0 || x >= grid.picture.width || y >= grid.picture.height) return false;
  return (state.verdict[grid.index(x / 2, y / 2)] >> (1 + x % 2 + y % 2 * 2) & 1) != 0;
}

}  // namespace ocelli::robust

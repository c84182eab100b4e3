#pragma once

#include "vision/frame.h"
#include "vision/robust/layout.h"

// Reading the frame into sites, and what the background predicts for them.
namespace ocelli::robust {

inline constexpr int neutral_chroma = 128;

// A site's pixels, as bytes.
struct Sample {
  std::array<int, site_pixels> luma;
  int u;
  int v;

  constexpr int mean() const { return (luma[0] + luma[1] + luma[2] + luma[3]) * (level / site_pixels); }
};

constexpr int luma_at(const FrameView& frame, int x, int y) {
  return frame.data[y * frame.layout.pitch_bytes() + x];
}

// The border repeats. A gray frame has neutral chroma.
constexpr Sample read_site(const FrameView& frame, Shift shift, int x, int y) {
  const Size size = frame.layout.size;
  const int left = within(2 * x + shift.x, 0, size.width - 1);
  const int top = within(2 * y + shift.y, 0, size.height - 1);
  const int right = lesser(left + 1, size.width - 1);
  const int bottom = lesser(top + 1, size.height - 1);
  const bool colour = frame.layout.format == PixelFormat::nv12;
  const int chroma_row = size.height + top / 2;
  return {{luma_at(frame, left, top), luma_at(frame, right, top), luma_at(frame, left, bottom),
           luma_at(frame, right, bottom)},
          colour ? luma_at(frame, left & ~1, chroma_row) : neutral_chroma,
          colour ? luma_at(frame, left | 1, chroma_row) : neutral_chroma};
}

constexpr int background_mean(const State& state, int i) {
  constexpr int bits = kept_bits + 2;
  return (state.luma[0][i] + state.luma[1][i] + state.luma[2][i] + state.luma[3][i] + (1 << (bits - 1))) >>
         bits;
}

constexpr int in_present_light(const Plan& plan, int luma) {
  const int knot = luma >> tone_bits;
  const int past = luma - (knot << tone_bits);
  const int low = plan.tone[knot];
  return within(luma + low + (((plan.tone[knot + 1] - low) * past) >> tone_bits), 0, white);
}

// A site that the shift has pushed out of the frame is taken to look as expected.
constexpr Sample sample_site(const FrameView& frame, const State& state, const Plan& plan, const Grid& grid,
                             int x, int y) {
  const auto inside = [](int site, int shift, int sites) {
    return 2 * site + shift >= 0 && 2 * site + shift <= 2 * (sites - 1);
  };
  if (inside(x, plan.shift.x, grid.sites.width) && inside(y, plan.shift.y, grid.sites.height))
    return read_site(frame, plan.shift, x, y);
  const int i = grid.index(x, y);
  const auto luma = [&](int pixel) {
    return (in_present_light(plan, state.luma[pixel][i] >> kept_bits) + level / 2) / level;
  };
  const auto chroma = [](int kept) {
    return (kept + neutral_chroma * kept_level + kept_level / 2) / kept_level;
  };
  return {{luma(0), luma(1), luma(2), luma(3)}, chroma(state.u[i]), chroma(state.v[i])};
}

constexpr void keep_sample(const Scratch& scratch, int i, const Sample& sample) {
  scratch.luma[0][i] = static_cast<std::uint8_t>(sample.luma[0]);
  scratch.luma[1][i] = static_cast<std::uint8_t>(sample.luma[1]);
  scratch.luma[2][i] = static_cast<std::uint8_t>(sample.luma[2]);
  scratch.luma[3][i] = static_cast<std::uint8_t>(sample.luma[3]);
  scratch.u[i] = static_cast<std::uint8_t>(sample.u);
  scratch.v[i] = static_cast<std::uint8_t>(sample.v);
  scratch.seen[i] = static_cast<std::int16_t>(sample.mean());
}

constexpr void predict_site(const State& state, const Scratch& scratch, const Plan& plan, int i) {
  scratch.expected[i] = static_cast<std::int16_t>(in_present_light(plan, background_mean(state, i)));
}

}  // namespace ocelli::robust

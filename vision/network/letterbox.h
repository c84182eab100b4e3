#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "vision/detector.h"

// How a look is cut from its frame. Both devices follow these rules, in whole numbers.
namespace ocelli {

using Bgr = std::array<int, 3>;

// What YOLOX was trained to see where there is no picture.
inline constexpr int padding_level = 114;

// The two source pixels, along one axis, between which a pixel of the input lies.
struct Taps {
  int first = 0;
  int second = 0;
  int weight = 0;  // of the second, in 256ths

  constexpr int nearest() const { return weight < 128 ? first : second; }
};

// A region scaled into the top left of the network's input. It is sampled bilinearly, as in training.
class Letterbox {
 public:
  Letterbox() = default;
  // Throws `internal` for a job that breaks its rules.
  Letterbox(const LookJob& job, Size input);

  constexpr Box region() const { return region_; }
  constexpr Size content() const { return content_; }
  constexpr Taps column(int x) const { return taps(x, step_.width, region_.x, region_.width); }
  constexpr Taps row(int y) const { return taps(y, step_.height, region_.y, region_.height); }

 private:
  static constexpr int one = 1 << 16;

  static constexpr Taps taps(int index, int step, int start, int length) {
    const int place = std::max(index * step + (step - one) / 2, 0);
    const int first = std::min(place / one, length - 1);
    return {start + first, start + std::min(first + 1, length - 1), place % one / 256};
  }

  Box region_;
  Size content_;
  Size step_;  // source pixels to one of the input, times `one`
};

// By BT.601, from limited range.
constexpr Bgr sample_bgr(const std::uint8_t* frame, FrameLayout layout, Taps x, Taps y) {
  const auto luma = [&](int row) {
    const std::uint8_t* pixels = frame + row * layout.pitch_bytes();
    return pixels[x.first] * (256 - x.weight) + pixels[x.second] * x.weight;
  };
  const int level = (luma(y.first) * (256 - y.weight) + luma(y.second) * y.weight) / 256;
  const int bright = (level - 16 * 256) * 298 / 256 + 128;
  int u = 0;
  int v = 0;
  if (layout.format == PixelFormat::nv12) {
    const std::uint8_t* pair =
        frame + (layout.size.height + y.nearest() / 2) * layout.pitch_bytes() + (x.nearest() & ~1);
    u = pair[0] - 128;
    v = pair[1] - 128;
  }
  const auto byte = [](int value) { return std::min(std::max(value >> 8, 0), 255); };
  return {byte(bright + 516 * u), byte(bright - 100 * u - 208 * v), byte(bright + 409 * v)};
}

// The pixels of the input that would take their brightness or colour from a hidden one. Empty if there is
// none.
BitPlane hidden_in_input(const LookJob& job, const Letterbox& letterbox, Size input);

}  // namespace ocelli

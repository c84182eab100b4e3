#pragma once

#include <cstdint>

namespace ocelli {

inline constexpr int max_picture_side = 8192;

struct Size {
  int width = 0;
  int height = 0;

  constexpr std::int64_t pixels() const { return std::int64_t{width} * height; }
  bool operator==(const Size&) const = default;
};

struct Box {
  int x = 0;
  int y = 0;
  int width = 0;
  int height = 0;

  bool operator==(const Box&) const = default;
};

// From 0 to 1 across the picture, from the top left.
struct Point {
  double x = 0;
  double y = 0;

  bool operator==(const Point&) const = default;
};

template <typename T>
constexpr T ceil_div(T value, T divisor) {
  return (value + divisor - 1) / divisor;
}

template <typename T>
constexpr T round_up(T value, T multiple) {
  return ceil_div(value, multiple) * multiple;
}

}  // namespace ocelli

#pragma once

#include <vector>

#include "vision/filter_kernel.h"

namespace ocelli::cuda {

// The direct paths come first. Up to 7x7 they are compiled for their size and keep the weights in registers.
enum class FilterPath {
  square3,
  square5,
  square7,
  separable3,
  separable5,
  separable7,
  wide,
  wide_separable,
  fft
};
inline constexpr int direct_filter_paths = static_cast<int>(FilterPath::fft);

// A kernel's weights, padded with zeros as its path reads them.
struct FilterShape {
  static constexpr int tap_group = 4;    // the wide paths take this many columns at a time
  static constexpr int wide_rows = 4;    // that a thread makes at once, sharing what it reads
  static constexpr int column_rows = 8;  // likewise, in the second pass of the wide separable path
  // The direct paths' weights, or their horizontal ones, are multiplied by this.
  static constexpr double direct_scale = 0x1p100;

  FilterPath path = FilterPath::fft;
  int columns = 0;
  int rows = 0;
  int left = 0;  // columns before the anchor
  int top = 0;   // rows above it
};

struct FilterLayout {
  FilterShape shape;
  // Row by row; the wide path has wide_rows - 1 zero rows before and after. On a separable path, the
  // horizontal weights and then the vertical ones, the wide one with column_rows - 1 zeros after them.
  std::vector<float> weights;
};

// Kernels that are not separable go through the FFT from this many weights on.
FilterLayout lay_out(const FilterKernel& kernel, int fft_from_weights);

}  // namespace ocelli::cuda

#include "cuda/kernels/filter_layout.h"

#include <algorithm>
#include <span>

namespace ocelli::cuda {
namespace {

constexpr int max_compiled_radius = 3;

FilterShape shape_for(const FilterKernel& kernel, int fft_from_weights) {
  const auto [width, height] = kernel.size;
  if (!kernel.separable() && width * height >= fft_from_weights) {
    return {FilterPath::fft, width, height, width / 2, height / 2};
  }
  if (const int radius = std::max({width / 2, height / 2, 1}); radius <= max_compiled_radius) {
    const FilterPath smallest = kernel.separable() ? FilterPath::separable3 : FilterPath::square3;
    const int side = 2 * radius + 1;
    return {static_cast<FilterPath>(static_cast<int>(smallest) + radius - 1), side, side, radius, radius};
  }
  const int left = round_up(width / 2, FilterShape::tap_group);
  return {kernel.separable() ? FilterPath::wide_separable : FilterPath::wide,
          round_up(left + width - width / 2, FilterShape::tap_group), height, left, height / 2};
}

}  // namespace

FilterLayout lay_out(const FilterKernel& kernel, int fft_from_weights) {
  const FilterShape shape = shape_for(kernel, fft_from_weights);
  const auto [width, height] = kernel.size;
  const int first_column = shape.left - width / 2;
  const int first_row = shape.top - height / 2;
  std::vector<float> weights;
  if (kernel.separable()) {
    weights.resize(shape.columns + shape.rows + FilterShape::column_rows - 1);
    std::ranges::copy(kernel.horizontal, weights.begin() + first_column);
    std::ranges::copy(kernel.vertical, weights.begin() + shape.columns + first_row);
  } else {
    const int margin = shape.path == FilterPath::wide ? FilterShape::wide_rows - 1 : 0;
    weights.resize(Size{shape.columns, shape.rows + 2 * margin}.pixels());
    for (std::ptrdiff_t y = 0; y < height; ++y) {
      std::copy_n(kernel.weights.begin() + y * width, width,
                  weights.begin() + (margin + first_row + y) * shape.columns + first_column);
    }
  }
  if (shape.path != FilterPath::fft) {
    for (float& weight : std::span(weights).first(kernel.separable() ? shape.columns : weights.size())) {
      weight *= static_cast<float>(FilterShape::direct_scale);
    }
  }
  return {shape, std::move(weights)};
}

}  // namespace ocelli::cuda

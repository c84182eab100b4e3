#include "vision/filter_kernel.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace ocelli {
namespace {

// OpenCV's fixed kernels for small sides, in 256ths; empty for the others.
std::vector<double> tabulated_gaussian(int side) {
  switch (side) {
    case 3:
      return {64, 128, 64};
    case 5:
      return {16, 64, 96, 64, 16};
    case 7:
      return {8, 28, 56, 72, 56, 28, 8};
    case 9:
      return {4, 13, 30, 51, 60, 51, 30, 13, 4};
    default:
      return {};
  }
}

std::vector<double> gaussian(int side, double sigma) {
  if (sigma == 0) {
    if (auto taps = tabulated_gaussian(side); !taps.empty()) return taps;
    sigma = 0.15 * side + 0.35;
  }
  std::vector<double> taps;
  for (int x = -(side / 2); x <= side / 2; ++x) taps.push_back(std::exp(-0.5 * (x / sigma) * (x / sigma)));
  return taps;
}

FilterKernel square_kernel(const std::vector<double>& taps) {
  const double sum = std::accumulate(taps.begin(), taps.end(), 0.0);
  const int side = static_cast<int>(taps.size());
  FilterKernel kernel{.size = {side, side}};
  for (const double down : taps) {
    kernel.vertical.push_back(static_cast<float>(down / sum));
    for (const double across : taps)
      kernel.weights.push_back(static_cast<float>(down * across / (sum * sum)));
  }
  kernel.horizontal = kernel.vertical;
  return kernel;
}

// A kernel of rank 1 is the product of the row and the column through its largest weight.
void separate(FilterKernel& kernel) {
  constexpr double max_error_levels = 0.02;  // on the worst picture there is
  const std::vector<float>& weights = kernel.weights;
  const auto pivot = std::ranges::max_element(weights, {}, [](float weight) { return std::abs(weight); });
  const int width = kernel.size.width;
  const auto column = (pivot - weights.begin()) % width;

  std::vector<float> horizontal(pivot - column, pivot - column + width);
  std::vector<float> vertical;
  double error = 0;
  for (auto row = weights.begin(); row != weights.end(); row += width) {
    vertical.push_back(*pivot == 0 ? 0 : row[column] / *pivot);
    for (int x = 0; x < width; ++x) error += std::abs(row[x] - double{horizontal[x]} * vertical.back());
  }
  if (error * 255 > max_error_levels) return;
  kernel.horizontal = std::move(horizontal);
  kernel.vertical = std::move(vertical);
}

FilterKernel custom_kernel(const std::vector<std::vector<float>>& rows) {
  FilterKernel kernel{.size = {static_cast<int>(rows.front().size()), static_cast<int>(rows.size())}};
  for (const auto& row : rows) kernel.weights.insert(kernel.weights.end(), row.begin(), row.end());
  separate(kernel);
  return kernel;
}

}  // namespace

FilterKernel filter_kernel(const FilterSettings& settings) {
  switch (settings.kind) {
    case FilterKind::gaussian:
      return square_kernel(gaussian(settings.size, settings.sigma));
    case FilterKind::box:
      return square_kernel(std::vector<double>(settings.size, 1));
    case FilterKind::custom:
      return custom_kernel(settings.rows);
    case FilterKind::none:
      break;
  }
  return square_kernel({1});
}

}  // namespace ocelli

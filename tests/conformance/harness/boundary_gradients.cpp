#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <random>

#include "tests/conformance/harness/patterns.h"

namespace ocelli::testing {
namespace {

constexpr int side = 5;
constexpr int centre = 2;
using Patch = std::array<std::array<int, side>, side>;

int magnitude(const Patch& p, int x, int y) {
  const int dx =
      p[y - 1][x + 1] - p[y - 1][x - 1] + 2 * (p[y][x + 1] - p[y][x - 1]) + p[y + 1][x + 1] - p[y + 1][x - 1];
  const int dy =
      p[y + 1][x - 1] - p[y - 1][x - 1] + 2 * (p[y + 1][x] - p[y - 1][x]) + p[y + 1][x + 1] - p[y - 1][x + 1];
  return std::abs(dx) + std::abs(dy);
}

// Whether the centre is a maximum along its row, or else along the diagonal, but not both.
bool direction_matters(const Patch& patch) {
  const auto peaks = [&](int slope) {
    return magnitude(patch, centre, centre) > std::max(magnitude(patch, centre - 1, centre - slope),
                                                       magnitude(patch, centre + 1, centre + slope));
  };
  return peaks(0) != peaks(1);
}

// Sobel's dx is 2 * across + falling + rising and its dy is 2 * down + falling - rising, where each term is
// the difference of two pixels that face each other across the centre. So dx + dy is always even.
Patch with_gradient(int dx, int dy, std::minstd_rand& random) {
  Patch patch{};
  for (auto& row : patch) std::ranges::generate(row, [&] { return random() % 2 == 0 ? 0 : 255; });
  const auto set_difference = [&](int x, int y, int difference) {
    const int low = std::max(0, -difference) + static_cast<int>(random() % (256 - std::abs(difference)));
    patch[centre - y][centre - x] = low;
    patch[centre + y][centre + x] = low + difference;
  };
  const int across = ceil_div(dx, 4);
  const int down = dy / 2;
  set_difference(1, 0, across);
  set_difference(0, 1, down);
  set_difference(1, 1, (dx + dy) / 2 - across - down);
  set_difference(1, -1, (dx - dy) / 2 - across + down);
  return patch;
}

std::vector<Patch> first_octant() {
  constexpr int max_gradient = 4 * 255;
  constexpr int attempts = 200;
  std::minstd_rand random;
  std::vector<Patch> patches;
  for (int dx = 2; dx <= max_gradient; ++dx) {
    const int below = static_cast<int>(dx * (std::numbers::sqrt2 - 1));
    for (int dy = std::max(below - 1, 0); dy <= below + 2; ++dy) {
      if ((dx + dy) % 2 != 0) continue;
      Patch patch = with_gradient(dx, dy, random);
      for (int i = 0; i < attempts && !direction_matters(patch); ++i) patch = with_gradient(dx, dy, random);
      patches.push_back(patch);
    }
  }
  return patches;
}

}  // namespace

Frame boundary_gradients() {
  constexpr int octants = 8;
  constexpr int columns = 128;
  const std::vector<Patch> patches = first_octant();
  const int rows = ceil_div(static_cast<int>(patches.size()) * octants, columns);
  return drawn({columns * side, rows * side}, [&](int x, int y) {
    const std::size_t index = y / side * columns + x / side;
    const Patch& patch = patches[index / octants % patches.size()];
    const int u = (index & 1) != 0 ? side - 1 - x % side : x % side;
    const int v = (index & 2) != 0 ? side - 1 - y % side : y % side;
    return (index & 4) != 0 ? patch[u][v] : patch[v][u];
  });
}

}  // namespace ocelli::testing

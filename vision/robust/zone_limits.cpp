#include "vision/robust/zone_limits.h"

#include <algorithm>

#include "vision/areas.h"
#include "vision/robust/layout.h"

namespace ocelli::robust {
namespace {

constexpr int cell_pixels = 2 * cell_side;
static_assert(BitPlane::word_bits % cell_pixels == 0);

// Raises the sensitivity of each cell that has one of the plane's pixels.
void raise_to(double sensitivity, const BitPlane& pixels, const Grid& grid, std::vector<double>& cells) {
  for (int y = 0; y < grid.picture.height; ++y) {
    for (int x = 0; x < grid.picture.width; x += cell_pixels) {
      const std::uint32_t word = pixels.row(y)[x / BitPlane::word_bits] >> (x % BitPlane::word_bits);
      const std::uint32_t in_cell = (1U << std::min(cell_pixels, grid.picture.width - x)) - 1;
      double& cell = cells[grid.cell_index(x / 2, y / 2)];
      if ((word & in_cell) != 0) cell = std::max(cell, sensitivity);
    }
  }
}

std::vector<Limits> limits_of_cells(std::span<const std::pair<Polygon, double>> zones, double elsewhere,
                                    const Grid& grid) {
  std::vector<double> sensitivities(grid.cells.pixels());
  BitPlane outside(grid.picture);
  std::ranges::fill(outside.words(), ~0U);
  for (const auto& [polygon, sensitivity] : zones) {
    const BitPlane inside = rasterize({&polygon, 1}, grid.picture);
    raise_to(sensitivity, inside, grid, sensitivities);
    for (std::size_t i = 0; i < inside.words().size(); ++i) outside.words()[i] &= ~inside.words()[i];
  }
  raise_to(elsewhere, outside, grid, sensitivities);
  std::vector<Limits> cells(sensitivities.size());
  std::ranges::transform(sensitivities, cells.begin(), limits_for);
  return cells;
}

}  // namespace

bool ZoneLimits::update(const AnalysisSettings& settings, Size size) {
  // Compared in place, as this runs for every frame.
  std::size_t count = 0;
  bool same = true;
  for (const ZoneSettings& zone : settings.zones) {
    if (!zone.sensitivity) continue;
    same = same && count < zones_.size() && zones_[count].first == zone.polygon &&
           zones_[count].second == *zone.sensitivity;
    ++count;
  }
  const double elsewhere = settings.background.robust.sensitivity;
  if (same && count == zones_.size() && (count == 0 || elsewhere == elsewhere_)) return false;

  zones_.clear();
  for (const ZoneSettings& zone : settings.zones) {
    if (zone.sensitivity) zones_.emplace_back(zone.polygon, *zone.sensitivity);
  }
  elsewhere_ = elsewhere;
  cells_ = zones_.empty() ? std::vector<Limits>() : limits_of_cells(zones_, elsewhere, Grid::of(size));
  return true;
}

}  // namespace ocelli::robust

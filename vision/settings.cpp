#include "vision/settings.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace ocelli {
namespace {

void require_at_most(const char* path, int value, int limit) {
  if (value < 0 || value > limit) {
    throw InvalidSetting(path, fmt::format("must be from 0 to {}, not {}", limit, value));
  }
}

void validate_kernel(const std::vector<std::vector<float>>& rows) {
  const auto fits = [](std::size_t side) { return side >= 1 && side <= FilterSettings::max_side; };
  if (!fits(rows.size()) || !fits(rows.front().size())) {
    throw InvalidSetting(
        "filter.rows", fmt::format("must hold 1 to {0} rows of 1 to {0} weights", FilterSettings::max_side));
  }
  double gain = 0;
  for (const auto& row : rows) {
    if (row.size() != rows.front().size()) throw InvalidSetting("filter.rows", "must all be equally long");
    for (const float weight : row) gain += std::abs(weight);
  }
  // Past this, single precision no longer keeps the result within one gray level.
  constexpr double max_gain = 256;
  if (std::isnan(gain) || gain > max_gain) {
    throw InvalidSetting("filter.rows",
                         fmt::format("must have magnitudes that sum to at most {}, not {}", max_gain, gain));
  }
}

void validate(const FilterSettings& filter) {
  require_at_most("filter.size", filter.size, FilterSettings::max_side);
  if (filter.size % 2 == 0)
    throw InvalidSetting("filter.size", fmt::format("must be odd, not {}", filter.size));
  if (filter.kind == FilterKind::custom) {
    validate_kernel(filter.rows);
  } else if (!filter.rows.empty()) {
    throw InvalidSetting("filter.rows", "needs filter.kind to be custom");
  }
}

void validate(const EdgeSettings& edges) {
  if (edges.low < 0) throw InvalidSetting("edges.low", "must not be negative");
  if (edges.low > edges.high) {
    throw InvalidSetting("edges.low",
                         fmt::format("({}) must not be above edges.high ({})", edges.low, edges.high));
  }
}

bool on_one_line(const Polygon& polygon) {
  const Point first = polygon.front();
  const Point far =
      std::ranges::max(polygon, {}, [&](Point p) { return std::hypot(p.x - first.x, p.y - first.y); });
  return std::ranges::all_of(polygon, [&](Point p) {
    return std::abs((far.x - first.x) * (p.y - first.y) - (far.y - first.y) * (p.x - first.x)) < 1e-12;
  });
}

void validate(const Polygon& polygon, const std::string& shape) {
  if (polygon.empty() || on_one_line(polygon)) {
    throw InvalidSetting(shape + ".polygon", "encloses nothing: its points lie on one line");
  }
}

void validate(const ZoneSettings& zone, const std::string& path) {
  validate(zone.polygon, path);
}

void validate(const LineSettings& line, const std::string& path) {
  if (line.start == line.end) throw InvalidSetting(path + ".end", "must differ from its start");
}

template <typename Shape>
void validate_shapes(const std::vector<Shape>& shapes, const char* list) {
  for (std::size_t i = 0; i < shapes.size(); ++i) {
    const std::string path = fmt::format("{}[{}]", list, i);
    validate(shapes[i], path);
    if constexpr (requires { &Shape::id; }) {
      const auto first = std::ranges::find(shapes, shapes[i].id, &Shape::id);
      if (&*first == &shapes[i]) continue;
      throw InvalidSetting(path + ".id", fmt::format("is '{}', which {}[{}] has already", first->id, list,
                                                     first - shapes.begin()));
    }
  }
}

}  // namespace

void validate(const AnalysisSettings& settings) {
  require_at_most("max_side", settings.max_side, max_picture_side);
  validate(settings.filter);
  validate(settings.edges);
  require_at_most("morphology.open_radius", settings.morphology.open_radius, MorphologySettings::max_radius);
  require_at_most("morphology.close_radius", settings.morphology.close_radius,
                  MorphologySettings::max_radius);
  require_at_most("zones", static_cast<int>(settings.zones.size()), AnalysisSettings::max_shapes);
  require_at_most("lines", static_cast<int>(settings.lines.size()), AnalysisSettings::max_shapes);
  validate_shapes(settings.ignore, "ignore");
  validate_shapes(settings.privacy, "privacy");
  validate_shapes(settings.zones, "zones");
  validate_shapes(settings.lines, "lines");
}

int shrink_factor(Size source, int max_side) {
  if (max_side == 0) return 1;
  const auto [shorter, longer] = std::minmax(source.width, source.height);
  return std::min(longer / (max_side + 1) + 1, shorter);
}

int min_blob_pixels(const MotionSettings& motion, Size analysis) {
  return std::max(1, static_cast<int>(std::ceil(motion.min_size * static_cast<double>(analysis.pixels()))));
}

}  // namespace ocelli

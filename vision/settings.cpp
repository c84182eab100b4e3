#include "vision/settings.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cmath>

namespace ocelli {
namespace {

constexpr double day_seconds = 86400;

void require_range(const std::string& path, double value, double low, double high) {
  if (std::isnan(value) || value < low || value > high) {
    throw InvalidSetting(path, fmt::format("must be from {} to {}, not {}", low, high, value));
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
  require_range("filter.size", filter.size, 1, FilterSettings::max_side);
  if (filter.size % 2 == 0)
    throw InvalidSetting("filter.size", fmt::format("must be odd, not {}", filter.size));
  require_range("filter.sigma", filter.sigma, 0, 100);
  if (filter.kind == FilterKind::custom) {
    validate_kernel(filter.rows);
  } else if (!filter.rows.empty()) {
    throw InvalidSetting("filter.rows", "needs filter.kind to be custom");
  }
}

void validate(const AdaptiveSettings& adaptive) {
  require_range("background.adaptive.min_threshold", adaptive.min_threshold, 1, 255);
  require_range("background.adaptive.learning_seconds", adaptive.learning.count(), 0.1, 60);
  require_range("background.adaptive.absorption_seconds", adaptive.absorption.count(), 0.1, 300);
}

void validate(const Mog2Settings& mog2) {
  constexpr double max_variance = 255 * 255;
  require_range("background.mog2.history", mog2.history, 2, 1e6);
  require_range("background.mog2.var_threshold", mog2.var_threshold, 0.1, 10000);
  require_range("background.mog2.var_threshold_gen", mog2.var_threshold_gen, 0.1, 10000);
  require_range("background.mog2.background_ratio", mog2.background_ratio, 0.01, 1);
  require_range("background.mog2.var_init", mog2.var_init, 0.01, max_variance);
  require_range("background.mog2.var_min", mog2.var_min, 0.01, max_variance);
  require_range("background.mog2.var_max", mog2.var_max, mog2.var_min, max_variance);
  require_range("background.mog2.complexity_reduction", mog2.complexity_reduction, 0, 0.5);
  require_range("background.mog2.shadow_threshold", mog2.shadow_threshold, 0, 1);
}

void validate(const RobustSettings& robust) {
  require_range("background.robust.sensitivity", robust.sensitivity, 0, 1);
  require_range("background.robust.absorption_seconds", robust.absorption.count(), 1, 3600);
}

void validate(Point point, const std::string& path) {
  for (const auto& [name, value] : {std::pair(".x", point.x), std::pair(".y", point.y)}) {
    if (value >= 0 && value <= 1) continue;
    throw InvalidSetting(path + name,
                         fmt::format("must be a share of the picture from 0 to 1, not {}", value));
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
  const std::string path = shape + ".polygon";
  if (polygon.size() < 3 || polygon.size() > AnalysisSettings::max_polygon_points) {
    throw InvalidSetting(path, fmt::format("must have 3 to {} points, not {}",
                                           AnalysisSettings::max_polygon_points, polygon.size()));
  }
  for (std::size_t i = 0; i < polygon.size(); ++i) validate(polygon[i], fmt::format("{}[{}]", path, i));
  if (on_one_line(polygon)) throw InvalidSetting(path, "encloses nothing: its points lie on one line");
}

// Ids go into topics, labels and file names as they are.
void validate_id(const std::string& id, const std::string& shape) {
  constexpr std::size_t longest = 63;
  const auto allowed = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '-' || c == '_' || c == '.';
  };
  if (id.empty()) throw InvalidSetting(shape + ".id", "is missing");
  if (id.size() > longest || !std::ranges::all_of(id, allowed) ||
      std::isalnum(static_cast<unsigned char>(id.front())) == 0) {
    throw InvalidSetting(shape + ".id", fmt::format("must be 1 to {} letters, digits, '-', '_' and '.', "
                                                    "starting with a letter or digit",
                                                    longest));
  }
}

void validate(const ZoneSettings& zone, const std::string& path) {
  validate_id(zone.id, path);
  validate(zone.polygon, path);
  require_range(path + ".min_size", zone.min_size, 0, 1);
  require_range(path + ".min_duration_seconds", zone.min_duration.count(), 0, day_seconds);
  require_range(path + ".gap_seconds", zone.gap.count(), 0, day_seconds);
}

void validate(const LineSettings& line, const std::string& path) {
  validate_id(line.id, path);
  validate(line.start, path + ".start");
  validate(line.end, path + ".end");
  if (line.start == line.end) throw InvalidSetting(path + ".end", "must differ from its start");
}

template <typename Shape>
void validate_shapes(const std::vector<Shape>& shapes, const char* list) {
  if (shapes.size() > AnalysisSettings::max_shapes) {
    throw InvalidSetting(list, fmt::format("must hold at most {} shapes, not {}",
                                           AnalysisSettings::max_shapes, shapes.size()));
  }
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
  require_range("max_side", settings.max_side, 0, max_picture_side);
  require_range("fps", settings.fps, 0, 1000);
  validate(settings.filter);
  validate(settings.background.adaptive);
  validate(settings.background.mog2);
  validate(settings.background.robust);
  require_range("edges.low", settings.edges.low, 0, 2040);
  require_range("edges.high", settings.edges.high, 0, 2040);
  if (settings.edges.low > settings.edges.high) {
    throw InvalidSetting("edges.low", fmt::format("({}) must not be above edges.high ({})",
                                                  settings.edges.low, settings.edges.high));
  }
  require_range("morphology.open_radius", settings.morphology.open_radius, 0, MorphologySettings::max_radius);
  require_range("morphology.close_radius", settings.morphology.close_radius, 0,
                MorphologySettings::max_radius);
  require_range("motion.min_size", settings.motion.min_size, 0, 1);
  require_range("motion.min_duration_seconds", settings.motion.min_duration.count(), 0, day_seconds);
  require_range("motion.gap_seconds", settings.motion.gap.count(), 0, day_seconds);
  validate_shapes(settings.ignore, "ignore");
  validate_shapes(settings.privacy, "privacy");
  validate_shapes(settings.zones, "zones");
  validate_shapes(settings.lines, "lines");
  require_range("tracking.max_unseen_seconds", settings.tracking.max_unseen.count(), 0, 60);
  require_range("tamper.min_duration_seconds", settings.tamper.min_duration.count(), 0, day_seconds);
  require_range("tamper.frozen_seconds", settings.tamper.frozen.count(), 0, day_seconds);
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

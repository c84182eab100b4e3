#include "vision/settings.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace ocelli {
namespace {

constexpr double day_seconds = 86400;

void require_range(const char* path, double value, double low, double high) {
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

}  // namespace

void validate(const AnalysisSettings& settings) {
  require_range("max_side", settings.max_side, 0, max_picture_side);
  require_range("fps", settings.fps, 0, 1000);
  validate(settings.filter);
  validate(settings.background.adaptive);
  validate(settings.background.mog2);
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

#include "pipeline/scene/view/appearance.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace ocelli::view {
namespace {

constexpr Seconds learning{4};

// In gray levels. Keyframes and noise move a cell's mean by less than the first.
constexpr float wavering = 2;
constexpr float least_brightening = 4;  // of a blob's pixels
constexpr float black = 16;
constexpr float most_darkening = 0.15F;  // against a bright blob's brightening

// In cells. An object's outline is 1 wide, and under 1.5 even in a blurred or thermal picture.
constexpr float widest_outline = 1.75F;
constexpr float widest_outline_pixels = 10;  // for small pictures
// A cell has detail of its own beyond this factor of what the light explains, and this many gray levels a
// pixel.
constexpr float detail_tolerance = 1.25F;
constexpr float keyframe_detail = 4;
// Of a blob's cells. The limit is for a car in the midst of its own beam.
constexpr float detailed_share = 0.08F;
constexpr float enough_detailed = 10;
constexpr double streak_length = 14;  // against its width
// A speck of dust that is out of focus is a faint disc. A lamp is round too, but it is not faint.
constexpr float least_disc_cells = 4;
constexpr double roundness = 0.08;
constexpr float faint = 90;

// By sharpness(). People in a picture that is blurred by 1.5 pixels seldom fall under 0.3, and are upright.
// Whatever is close to the lens loses its own shape, and tends to that of the aperture.
constexpr float blurred_disc = 0.5F;
constexpr float blurred_patch = 0.28F;
constexpr float blurred_company = 0.33F;
constexpr Seconds lens_memory{2};
constexpr double disc_tolerance = 0.15;
constexpr double upright = 1.5;
constexpr double least_shape_pixels = 8;

bool is_streak(const Blob& blob) {
  const double length = std::hypot(blob.box.width, blob.box.height);
  return length * length > streak_length * blob.pixels;
}

bool is_disc(const Blob& blob, double tolerance) {
  const double side = std::max(blob.box.width, blob.box.height);
  return std::abs(blob.pixels / (std::numbers::pi / 4 * side * side) - 1) < tolerance &&
         std::min(blob.box.width, blob.box.height) > (1 - tolerance) * side;
}

bool out_of_focus(const Blob& blob, float sharpness) {
  if (std::min(blob.box.width, blob.box.height) < least_shape_pixels) return false;
  return (sharpness < blurred_disc && is_disc(blob, disc_tolerance)) ||
         (sharpness < blurred_patch && blob.box.height < upright * blob.box.width);
}

// The greatest rise over the cells, against the steepest step between two of them.
template <typename Rise>
float outline_width(Box cells, const Rise& rise) {
  float peak = 0;
  float steepest = 0;
  for_cells(cells, [&](int i) {
    const float here = rise(i);
    peak = std::max(peak, here);
    if (i % BlockStats::columns > cells.x) steepest = std::max(steepest, std::abs(here - rise(i - 1)));
    if (i / BlockStats::columns > cells.y) {
      steepest = std::max(steepest, std::abs(here - rise(i - BlockStats::columns)));
    }
  });
  return steepest > 0 ? peak / steepest : 0;
}

}  // namespace

void AppearanceClassifier::learn(const BlockStats& block_stats, const CoarsePicture& coarse,
                                 Seconds elapsed) {
  if (age_ == Seconds::zero()) {
    luma_ = coarse.luma;
    detail_ = coarse.detail;
  }
  age_ += elapsed;
  lens_busy_ = std::max(lens_busy_ - elapsed, Seconds{});
  const auto rate = static_cast<float>(std::min(elapsed / std::min(age_, learning), 1.0));
#pragma GCC ivdep
  for (int i = 0; i < BlockStats::cell_count; ++i) {
    const float step = PackedCell(block_stats.cells[i]).foreground() == 0 ? rate : 0;
    luma_[i] = approached(luma_[i], coarse.luma[i], step);
    detail_[i] = approached(detail_[i], coarse.detail[i], step);
  }
}

float AppearanceClassifier::added(const BlockStats& block_stats, int cell) const {
  return static_cast<float>(block_stats.cells[cell].luma) / BlockCell::luma_unit - luma_[cell];
}

float AppearanceClassifier::gained(const BlockStats& block_stats, int cell) const {
  return added(block_stats, cell) / std::max(luma_[cell], black);
}

// `outline_pixels` is the width over which a glow's brightness rises at least.
float AppearanceClassifier::count_detailed(const BlockStats& block_stats, Box cells,
                                           float outline_pixels) const {
  float detailed = 0;
  for_cells(cells, [&](int i) {
    const BlockCell& cell = block_stats.cells[i];
    const float explained = std::hypot((1 + std::max(gained(block_stats, i), 0.0F)) * detail_[i],
                                       added(block_stats, i) / outline_pixels);
    const float detail = static_cast<float>(cell.detail) / BlockCell::detail_unit;
    if (cell.foreground > 0 && detail > detail_tolerance * explained + keyframe_detail) ++detailed;
  });
  return detailed;
}

// The squared gradient that it brings, against that of a sharp outline around a plain patch. That gives about
// 1 for such a patch and more for one with a pattern, and falls in inverse proportion to the blur.
float AppearanceClassifier::sharpness(const BlockStats& block_stats, const Blob& blob, Size analysis,
                                      float brightening) const {
  float gained_squares = 0;
  for_cells(cells_of(blob.box, analysis), [&](int i) {
    const BlockCell& cell = block_stats.cells[i];
    if (cell.foreground == 0) return;
    const float detail = static_cast<float>(cell.detail) / BlockCell::detail_unit;
    const float uncovered = 1 - static_cast<float>(cell.foreground) / BlockCell::whole_share;
    gained_squares += std::max(detail * detail - uncovered * detail_[i] * detail_[i], 0.0F);
  });
  const float cell_pixels = static_cast<float>(analysis.pixels()) / BlockStats::cell_count;
  const auto outline = static_cast<float>(2 * (blob.box.width + blob.box.height));
  return gained_squares * cell_pixels / (outline * brightening * brightening);
}

Appearance AppearanceClassifier::classify(const Blob& blob, const BlockStats& block_stats, Size analysis) {
  const Box cells = cells_of(blob.box, analysis);
  float brighter = 0;
  float darker = 0;
  float covered = 0;  // in cells
  for_cells(cells, [&](int i) {
    const int foreground = block_stats.cells[i].foreground;
    if (foreground == 0) return;
    brighter += std::max(added(block_stats, i), 0.0F);
    darker += std::max(-added(block_stats, i) - wavering, 0.0F);
    covered += static_cast<float>(foreground) / BlockCell::whole_share;
  });
  if (brighter <= least_brightening * covered || darker > most_darkening * brighter)
    return Appearance::opaque;
  if (is_streak(blob)) return Appearance::glow;

  const float sharp = sharpness(block_stats, blob, analysis, brighter / covered);
  if (out_of_focus(blob, sharp)) {
    lens_busy_ = lens_memory;
    return Appearance::glow;
  }
  // Such things overlap, and together have any shape.
  if (lens_busy_ > Seconds::zero() && sharp < blurred_company) return Appearance::glow;

  const float cell_side = std::min(static_cast<float>(analysis.width) / BlockStats::columns,
                                   static_cast<float>(analysis.height) / BlockStats::rows);
  const float widest = std::max(widest_outline, widest_outline_pixels / cell_side);
  const Box around = widened(cells, 1);
  // A veil before the lens adds its light, and a beam multiplies what is there.
  const bool soft = outline_width(around, [&](int i) { return added(block_stats, i); }) > widest ||
                    outline_width(around, [&](int i) { return gained(block_stats, i); }) > widest;
  const bool dust = covered >= least_disc_cells && brighter < faint * covered && is_disc(blob, roundness);
  if (!soft && !dust) return Appearance::bright;
  // An object may brighten gradually too, towards its middle, but it brings fine detail of its own.
  const float needed = std::clamp(detailed_share * covered, 1.0F, enough_detailed);
  return count_detailed(block_stats, cells, widest * cell_side) >= needed ? Appearance::bright
                                                                          : Appearance::glow;
}

}  // namespace ocelli::view

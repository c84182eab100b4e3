#include "pipeline/scene/view/freeze_detector.h"

#include <cstdlib>

namespace ocelli::view {
namespace {

using namespace std::chrono_literals;

// More than compression makes a cell waver.
constexpr int movement = 12 * BlockCell::luma_unit;
// Flat cells repeat in live pictures too, so a black one is never frozen.
constexpr int least_detail = 2 * BlockCell::detail_unit;
constexpr int least_detailed_cells = 20;
// Rate control treats some blocks differently each time. Live keyframes share a few cells in a hundred.
constexpr float repeated_keyframe = 0.33F;
constexpr float still_repeated_keyframe = 0.1F;
// JPEG codes each block alone, and at a low quality noise leaves many as they were.
constexpr float repeated_exactly = 0.98F;
// Within this time an encoder has nothing left to add to a repeated picture.
constexpr MediaTime refining = 4500ms;

}  // namespace

float FreezeDetector::share_repeated(const Sample& a, const Sample& b) {
  int detailed = 0;
  int repeated = 0;
  for (int i = 0; i < sample_count; ++i) {
    const int counts = a[i].detail >= least_detail ? 1 : 0;
    detailed += counts;
    repeated += counts & (a[i].luma == b[i].luma ? 1 : 0) & (a[i].detail == b[i].detail ? 1 : 0);
  }
  return detailed < least_detailed_cells ? 0 : static_cast<float>(repeated) / static_cast<float>(detailed);
}

void FreezeDetector::judge_keyframe(const Sample& sample, SampleKind kind, MediaTime time) {
  const float of_video = frozen_ ? still_repeated_keyframe : repeated_keyframe;
  const float needed = kind == SampleKind::keyframe ? of_video : repeated_exactly;
  // A clip with one keyframe that is played in a loop repeats it too, but never comes to rest.
  const bool restless = time - keyframe_time_ > refining && time - changed_ < 1s;
  const bool repeats = !restless && share_repeated(sample, keyframe_) >= needed;
  keyframe_ = sample;
  keyframe_time_ = time;
  novel_ = repeats ? 0 : novel_ + 1;
  // One alone may only have been given more bits than the last.
  const bool live = novel_ >= (frozen_ ? 3 : 2);
  repeated_ = repeats || (repeated_ && !live);
  if (live) live_ = time;
}

bool FreezeDetector::observe(const BlockStats& block_stats, SampleKind kind, MediaTime time,
                             Seconds patience) {
  const auto luma = [&](int i) { return PackedCell(block_stats.cells[i]).luma(); };
  if (share_of_cells([&](int i) { return std::abs(luma(i) - still_luma_[i]) > movement; }) > 0) {
#pragma GCC ivdep
    for (int i = 0; i < BlockStats::cell_count; ++i) still_luma_[i] = static_cast<std::uint16_t>(luma(i));
    moved_ = time;
    repeated_ = false;
    novel_ = 0;
  }
  Sample sample;
  for (int i = 0; i < sample_count; ++i) {
    const BlockCell& cell = block_stats.cells[static_cast<std::size_t>(i) * stride];
    sample[i] = {cell.luma, cell.detail};
  }
  if (kind != SampleKind::periodic) judge_keyframe(sample, kind, time);
  if (share_repeated(sample, previous_) < repeated_exactly) changed_ = time;
  previous_ = sample;
  // An encoder takes some keyframes to settle on how to code a picture, and until then they look live.
  frozen_ =
      patience > Seconds::zero() && repeated_ && time - moved_ >= patience && time - live_ >= patience / 2;
  return frozen_;
}

}  // namespace ocelli::view

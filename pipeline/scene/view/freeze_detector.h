#pragma once

#include <optional>

#include "pipeline/scene/view/block_stats_clock.h"
#include "pipeline/scene/view/grid.h"

namespace ocelli::view {

// Tells a repeated picture from a quiet scene. Between keyframes an encoder may drop all of a live scene's
// noise, and go on refining a repeated picture, so those frames prove nothing. Keyframes do: those of one
// picture come out the same, bit for bit, while noise makes every live one differ. One thread at a time.
class FreezeDetector {
 public:
  // Returns whether the picture has been repeated for `patience`.
  bool observe(const BlockStats& block_stats, SampleKind kind, MediaTime time, Seconds patience);

 private:
  static constexpr int stride = 3;  // it reads every third cell
  static constexpr int sample_count = BlockStats::cell_count / stride;

  struct Cell {
    std::uint16_t luma = 0;
    std::uint16_t detail = 0;
  };
  using Sample = std::array<Cell, sample_count>;

  static float share_repeated(const Sample& a, const Sample& b);
  void judge_keyframe(const Sample& sample, SampleKind kind, MediaTime time);

  std::array<std::uint16_t, BlockStats::cell_count> still_luma_{};  // as of the latest movement
  Sample previous_{};
  Sample keyframe_{};
  MediaTime keyframe_time_{};
  MediaTime moved_{};
  MediaTime changed_{};    // when the block statistics last differed from those before
  MediaTime live_{};       // when keyframes last showed life
  int novel_ = 0;          // keyframes in a row
  bool repeated_ = false;  // a keyframe was, since `moved_` and `live_`
  bool frozen_ = false;
};

}  // namespace ocelli::view

#pragma once

#include "pipeline/scene/view/coarse_picture.h"
#include "vision/result.h"

namespace ocelli {

// What a blob looks like against the background. Rain, snow, insects and beams only ever add light.
enum class Appearance {
  unknown,  // the frame has no block statistics
  opaque,   // it darkens something, or does not brighten it
  bright,   // it only brightens, and has an outline or is too small to tell
  glow      // it only brightens, and has no outline, or is a streak or a faint disc, or is out of focus
};

namespace view {

// Keeps one camera's cells as they are without foreground, and tells each blob's appearance by them. One
// thread at a time.
class AppearanceClassifier {
 public:
  // For every frame with block statistics.
  void learn(const BlockStats& block_stats, const CoarsePicture& coarse, Seconds elapsed);
  // The background is new.
  void restart() { age_ = {}; }
  // Of a blob in the frame that was learned last.
  Appearance classify(const Blob& blob, const BlockStats& block_stats, Size analysis);
  // Of the background, in gray levels a pixel.
  const Grid& detail() const { return detail_; }

 private:
  // To a cell's luma, in gray levels and as a share of the background's.
  float added(const BlockStats& block_stats, int cell) const;
  float gained(const BlockStats& block_stats, int cell) const;
  // The cells of foreground that have more detail than light explains.
  float count_detailed(const BlockStats& block_stats, Box cells, float outline_pixels) const;
  // `brightening` is the mean of what the blob adds to its pixels.
  float sharpness(const BlockStats& block_stats, const Blob& blob, Size analysis, float brightening) const;

  Grid luma_{};
  Grid detail_{};
  Seconds age_{};
  Seconds lens_busy_{};  // for which more things close to the lens are expected
};

}  // namespace view
}  // namespace ocelli

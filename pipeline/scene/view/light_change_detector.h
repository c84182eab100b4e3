#pragma once

#include <memory>
#include <optional>
#include <string_view>

#include "pipeline/scene/view/coarse_picture.h"
#include "vision/result.h"

namespace ocelli::view {

// Notices when the light changes over much of a picture whose structure stays, and tells the blobs that this
// makes from objects, which bring structure of their own. One thread at a time.
class LightChangeDetector {
 public:
  // Returns what has happened, once for each change. `obscured` says that the view was just covered.
  std::optional<std::string_view> observe(const CoarsePicture& coarse, MediaTime time, bool obscured);
  // Erases the blobs that the light explains. For every frame, after observe() if it has block statistics.
  void sift(FrameResult& result, Size analysis, bool sampled);
  // True once, when the light has settled and the background has not got used to it.
  bool take_stale_background();
  // The background is new.
  void restart();

 private:
  struct Change {
    Glance before;
    Glance resting;  // since when the light has been as it is
    Structure old_structure;
    Structure structure;
    bool from_darkness = false;
    bool announced = false;
    std::optional<MediaTime> settled;
    bool troubles_background = false;  // in the latest frame
    bool awaits_background = false;
  };

  void look_for_change(const Glance& now, bool obscured);
  std::optional<std::string_view> follow_change(const Glance& now);
  bool is_object(Box cells) const;

  std::optional<Glance> older_;
  std::optional<Glance> newer_;
  std::unique_ptr<Change> change_;
  MediaTime quiet_until_{};
  float sampled_foreground_ = 0;  // its share of the latest sampled frame
};

}  // namespace ocelli::view

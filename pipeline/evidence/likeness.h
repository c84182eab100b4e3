#pragma once

#include <optional>
#include <span>

#include "pipeline/evidence/framing.h"
#include "pipeline/scene/frame_report.h"

namespace ocelli {

// Compares pictures of the main stream with one frame of the analysed stream. It does so on a coarse grid and
// at one exposure, where their sizes and coding make no difference.
class Likeness {
 public:
  struct View {
    std::optional<Framing> framing;  // empty if the pictures do not tell
    std::optional<bool> unrelated;   // likewise
  };

  // The report has its source picture. Nothing within its privacy areas is compared.
  explicit Likeness(const FrameReport& seen);

  View view_of(FrameView main) const;
  // Without that, pictures of any moment are alike.
  bool shows_motion() const { return shows_motion_; }
  // In gray levels, on average, where something moved.
  double difference(FrameView main, Framing framing) const;

 private:
  struct Grids;
  Grids grids(FrameView main, Framing framing) const;

  Size source_;
  Image grid_;
  Image visible_;
  Image moving_;
  bool shows_motion_ = false;
};

}  // namespace ocelli

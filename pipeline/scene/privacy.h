#pragma once

#include <span>
#include <string>

#include "vision/colorimetry.h"
#include "vision/result.h"
#include "vision/settings.h"

namespace ocelli {

// Replaces the result's pictures, if it has any, with copies in which the privacy areas are black.
void blank_privacy(FrameResult& result, const AnalysisSettings& settings, Colorimetry colorimetry = {});

// Blacks out areas, and a margin of pixels around them, in any number of frames of one layout.
class PrivacyMask {
 public:
  PrivacyMask(std::span<const Polygon> areas, FrameLayout layout, int margin);

  void blank(MutableFrameView frame, Colorimetry colorimetry) const;
  // A gray image that is 255 where luma is blanked.
  FrameView luma() const { return luma_.view(); }

 private:
  Image luma_;
  Image chroma_;
};

// Around a privacy area in a picture of this size. It was drawn on a small picture, whose every pixel is
// several of these, and coding smears colour over its edge.
int privacy_margin(Size size);

// The JPEG file with the areas black. Throws `damaged` if it cannot be read.
std::string blank_jpeg(std::string_view jpeg, std::span<const Polygon> areas);

}  // namespace ocelli

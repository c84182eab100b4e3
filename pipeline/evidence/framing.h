#pragma once

#include <vector>

#include "vision/colorimetry.h"
#include "vision/frame.h"
#include "vision/settings.h"

namespace ocelli {

// How much of the main stream's picture the analysed stream shows, about its centre. Most cameras stretch one
// view to every shape, and then both are 1. Others cut off the sides, or add bars.
struct Framing {
  double width = 1;
  double height = 1;

  // A shape of the analysed picture, on the main one. What reaches an edge goes on to that edge.
  Polygon on_main(Polygon polygon) const;
  bool operator==(const Framing&) const = default;
};

// Those that pictures of these sizes may have. The first is the stretched one.
std::vector<Framing> possible_framings(Size analysed, Size main);
// By enough for their pictures to tell. 640x352 may be 1920x1080 stretched or cut, and it looks the same.
bool framings_differ(Size analysed, Size main);
// Wherever any of the framings puts the areas.
std::vector<Polygon> on_main(const std::vector<Polygon>& areas, const std::vector<Framing>& framings);

// The main stream's picture, cut or filled up with black to show just the analysed stream's view.
Image reframed(FrameView main, Framing framing, Colorimetry colorimetry);

}  // namespace ocelli

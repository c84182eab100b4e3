#pragma once

#include "pipeline/scene/view/grid.h"

namespace ocelli::view {

// The picture that block statistics give, in gray levels.
struct CoarsePicture {
  Grid luma;
  Grid detail;
  Grid edges;        // shares, from 0 to 1
  float colour = 0;  // how far the chroma strays from its mean, so that an even tint is no colour
};

// As much of a coarse picture as tells a change of light or a movement.
struct Glance {
  Grid luma;
  float colour = 0;
  MediaTime time{};
};

CoarsePicture coarse_picture_of(const BlockStats& block_stats);

// Whether `a` has kept no more than `share` of the colour of `b`, which had some to lose.
bool paler(float a, float b, float share);
// Whether either has.
bool colour_changed(float a, float b, float share);

// Which way a grid rises at each cell. Steep slopes all have a length near 1, so light hardly changes a
// structure, and a bright intruder spoils no more of it than the cells that it hides.
struct Structure {
  Grid x;
  Grid y;
  float contrast = 0;  // a typical slope, which a few steep ones such as burned-in text barely raise

  // With the other's cell that is so many further on.
  float agreement(const Structure& other, int cell, int displacement = 0) const {
    return x[cell] * other.x[cell + displacement] + y[cell] * other.y[cell + displacement];
  }
};

// Slopes under `noise` count for little.
Structure structure_of(const Grid& grid, float noise = 0.5F);

// Under this contrast of its luma, a picture shows nothing.
inline constexpr float least_contrast = 1;

// The share of `known` that is still seen in `now`: about 1 for the same view, and 0 for another.
float share_kept(const Structure& known, const Structure& now);

// The same at the best displacement of two cells or more, up to a quarter of the picture.
float share_kept_elsewhere(const Structure& known, const Structure& now);

}  // namespace ocelli::view

#pragma once

#include <functional>
#include <vector>

#include "tests/conformance/harness/script.h"

// Made-up pictures. The same arguments always give the same pixels.
namespace ocelli::testing {

Frame drawn(Size size, const std::function<int(int x, int y)>& luma);
Frame flat(Size size, int luma);
// Every byte, chroma included, is uniform from `low` to `high`.
Frame noise(FrameLayout layout, unsigned seed, int low = 0, int high = 255);
// Black, with about `white_share` of its squares of side `grain` white.
Frame speckles(Size size, unsigned seed, double white_share, int grain = 1);
// Blurred noise: long winding edges of every direction and strength.
Frame clouds(Size size, unsigned seed);
// One square spiral on black, from the top left corner inwards, with arms and gaps `thickness` wide.
Frame spiral(Size size, int thickness, int luma);
// A copy with a box filled.
Frame painted(const Frame& frame, Box box, int luma);
// A still scene with sensor noise, across which a bright box and a shadow move.
std::vector<Frame> moving_scene(FrameLayout layout, unsigned seed, int frames);

// Patches with every gradient that lies next to one of Canny's boundaries between directions, in all eight
// octants, surrounded where possible so that the wrong direction gives the wrong answer.
Frame boundary_gradients();

// Tiny sizes, and widths and heights on either side of the multiples at which vectors, words and tiles end.
std::vector<Size> awkward_sizes();

}  // namespace ocelli::testing

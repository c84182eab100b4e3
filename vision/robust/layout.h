#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "vision/geometry.h"
#include "vision/robust/arithmetic.h"

// The model reasons about sites of 2x2 pixels, which share one chroma sample, and cells of 8x8 sites. Both
// are fixed to the background, not to the frame, which may shake.
namespace ocelli::robust {

inline constexpr int site_pixels = 4;  // in reading order
inline constexpr int cell_side = 8;
inline constexpr int reach = 2;  // no rule looks farther from its site

// A site's index in a plane, and the steps to its neighbours at distances 1 and 2.
struct Site {
  int index;
  int left, far_left, right, far_right;
  int up, far_up, down, far_down;
};

struct Grid {
  static constexpr int row_alignment = 32;

  Size picture;
  Size sites;
  Size cells;
  int pitch;  // of a plane of sites. What lies past the width is the device's to use; no rule needs it.

  static constexpr Grid of(Size picture) {
    const Size sites{ceil_div(picture.width, 2), ceil_div(picture.height, 2)};
    return {picture,
            sites,
            {ceil_div(sites.width, cell_side), ceil_div(sites.height, cell_side)},
            round_up(sites.width + 2 * reach, row_alignment)};
  }
  constexpr int index(int x, int y) const { return y * pitch + x; }
  constexpr int cell_index(int x, int y) const { return y / cell_side * cells.width + x / cell_side; }
  // The border repeats.
  constexpr Site site(int x, int y) const {
    const int right = sites.width - 1 - x;
    const int below = sites.height - 1 - y;
    return {index(x, y),
            -lesser(x, 1),
            -lesser(x, 2),
            lesser(right, 1),
            lesser(right, 2),
            -lesser(y, 1) * pitch,
            -lesser(y, 2) * pitch,
            lesser(below, 1) * pitch,
            lesser(below, 2) * pitch};
  }
};

// Hands out the parts of one block of memory, which is aligned to `alignment`. Without a block it only
// measures. Each part has `alignment` spare bytes on either side.
class Carver {
 public:
  static constexpr std::size_t alignment = 128;

  constexpr Carver(const Grid& grid, std::byte* block) : grid_(grid), block_(block) {}

  template <typename T>
  constexpr T* take(std::size_t count) {
    void* part = block_ != nullptr ? block_ + used_ : nullptr;
    used_ += round_up(count * sizeof(T), alignment) + alignment;
    return static_cast<T*>(part);
  }
  template <typename T>
  constexpr T* sites() {
    return take<T>(Size{grid_.pitch, grid_.sites.height}.pixels());
  }
  template <typename T>
  constexpr T* cells() {
    return take<T>(grid_.cells.pixels());
  }
  constexpr std::size_t used() const { return used_; }

 private:
  Grid grid_;
  std::byte* block_;
  std::size_t used_ = alignment;
};

// Where the background's origin lies in the frame, in pixels.
struct Shift {
  int x;
  int y;
};

inline constexpr int tone_bits = 9;  // the tone curve has a knot every 32 gray levels
inline constexpr int tone_knots = 9;

// What the frame as a whole means for each site. It also carries the few figures that outlast a frame.
struct Plan {
  Shift shift;
  int shake;                         // from 0 to 256; it fades once the camera is steady
  int settled_ms;                    // since the whole view last changed
  std::array<int, tone_knots> tone;  // what the light has added to a background of each brightness
  int saturation;                    // of 256: what the light has left of the background's colours
  int luma_doubt;                    // how far these corrections may be off
  int colour_doubt;
  int edge_slack;  // of 256: the share of an edge's contrast that trembling explains
  int background_rate;
  int max_trust;
};

// Of State::verdict. Uncovered ground is left out of the mask, but hides the background until it replaces it.
inline constexpr int uncovered_bit = 5;
inline constexpr int uncovered_verdict = 1 << uncovered_bit | 1;
inline constexpr int whole_verdict = (1 << uncovered_bit) - 1;

// What is kept from frame to frame. The first frame initialises all of it.
struct State {
  Plan* plan;
  // The background, and its mean deviations, in units of kept_level. Chroma is relative to gray.
  std::array<std::int16_t*, site_pixels> luma;
  std::int16_t* u;
  std::int16_t* v;
  std::int16_t* luma_noise;
  std::int16_t* texture_noise;
  std::int16_t* colour_noise;
  std::int16_t* recent;    // the luma lately seen
  std::uint16_t* trust;    // ticks for which the background has been seen
  std::uint16_t* covered;  // ticks for which it has been hidden
  std::uint16_t* still;    // ticks for which what hides it has not changed
  std::uint8_t* verdict;   // bit 0: the site is foreground; bits 1 to 4: its pixels are; bit 5: uncovered
  std::int16_t* ghost;     // for each cell, from -1024 (an object is there) to 1024 (one has left)

  static constexpr State carve(Carver& from) {
    using std::int16_t;
    using std::uint16_t;
    return {
        .plan = from.take<Plan>(1),
        .luma = {from.sites<int16_t>(), from.sites<int16_t>(), from.sites<int16_t>(), from.sites<int16_t>()},
        .u = from.sites<int16_t>(),
        .v = from.sites<int16_t>(),
        .luma_noise = from.sites<int16_t>(),
        .texture_noise = from.sites<int16_t>(),
        .colour_noise = from.sites<int16_t>(),
        .recent = from.sites<int16_t>(),
        .trust = from.sites<uint16_t>(),
        .covered = from.sites<uint16_t>(),
        .still = from.sites<uint16_t>(),
        .verdict = from.sites<std::uint8_t>(),
        .ghost = from.cells<int16_t>()};
  }
};

// What a site says about the edges around it; summed over each cell.
struct EdgeSums {
  int energy;      // of the gradients in the frame and in the background, where the two differ
  int agreement;   // twice their product there: equal to `energy` if the edges are the same
  int seen;        // contrast in the frame along the outline of still foreground
  int remembered;  // contrast in the background along that outline

  constexpr void operator+=(const EdgeSums& other) {
    energy += other.energy;
    agreement += other.agreement;
    seen += other.seen;
    remembered += other.remembered;
  }
};

// The shades around a cell. It is empty unless the model is young and something there has changed.
struct Palette {
  int dark;    // four bits for each of the eight darker shades: how common it is where nothing changes
  int bright;  // the same for the others
  int moving;  // a bit for each shade that is found more where something changes

  // Even a shade that is absent has a commonness above zero.
  constexpr bool empty() const { return dark == 0; }
};

struct CellRuling {
  int discount;  // taken from the evidence of each site
  int patience;  // in sixteenths of a site's trust: for how long still foreground stays
  Palette palette;
};

// What one stage hands to the next within a frame.
struct Scratch {
  std::array<std::uint8_t*, site_pixels> luma;  // the frame, with the shift undone
  std::uint8_t* u;
  std::uint8_t* v;
  std::int16_t* seen;      // the site's mean luma
  std::int16_t* expected;  // the background's, in the present light
  std::int16_t* texture_change;
  std::int16_t* colour_change;
  std::int16_t* luma_limit;
  std::uint8_t* evidence;
  EdgeSums* sums;
  CellRuling* rulings;

  static constexpr Scratch carve(Carver& from) {
    using std::int16_t;
    using std::uint8_t;
    return {
        .luma = {from.sites<uint8_t>(), from.sites<uint8_t>(), from.sites<uint8_t>(), from.sites<uint8_t>()},
        .u = from.sites<uint8_t>(),
        .v = from.sites<uint8_t>(),
        .seen = from.sites<int16_t>(),
        .expected = from.sites<int16_t>(),
        .texture_change = from.sites<int16_t>(),
        .colour_change = from.sites<int16_t>(),
        .luma_limit = from.sites<int16_t>(),
        .evidence = from.sites<uint8_t>(),
        .sums = from.cells<EdgeSums>(),
        .rulings = from.cells<CellRuling>()};
  }
};

// `Parts` is State or Scratch.
template <typename Parts>
constexpr Parts carve(const Grid& grid, std::byte* block) {
  Carver carver(grid, block);
  return Parts::carve(carver);
}

template <typename Parts>
constexpr std::size_t bytes_of(const Grid& grid) {
  Carver carver(grid, nullptr);
  Parts::carve(carver);
  return carver.used();
}

}  // namespace ocelli::robust

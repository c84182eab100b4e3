#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "vision/frame.h"
#include "vision/time.h"

namespace ocelli {

// Something that happens in front of a camera, or to it.
struct Happening {
  enum class Kind {
    walker,    // crosses the picture in the duration, from left to right
    overhead,  // a bright walker seen from above, who goes down the picture and is that share of its width
               // across
    crowd,     // of that many people, who walk to and fro
    lorry,     // crosses too; it is longer than the picture is wide, and nearly as high
    rain,      // of that many streaks a frame
    light,     // multiplies the brightness by the amount; it comes about over the duration, and stays
    lamp,      // the same at the left border, and less and less towards the right
    infrared,  // likewise takes the colour away, and changes the brightness of each surface
    beam,      // sweeps the ground from left to right in the duration, and multiplies its brightness by the
               // amount
    snow,      // of that many flakes, lit by the camera's own lamp, as are the next three
    streaks,   // of rain, that many a frame
    moth,      // flutters before the lens, blurred by a Gaussian of that share of the width
    dust,      // drifts slowly before the lens, in discs that are blurred likewise
    flag,      // waves in the top right
    pan,       // by that share of the width over the duration, and stays
    zoom,      // likewise by that factor
    turn,      // by that share of the width
    shake,     // by that many pixels either way
    cover,     // by something of that brightness
    defocus,   // by a Gaussian of that share of the width
    noise,     // with that standard deviation, in gray levels
    clock,     // burned into the top left, with tenths of a second
    freeze
  };

  Kind kind = Kind::walker;
  Seconds start{};
  Seconds duration{};
  double amount = 0;
};

// From KIND[@START[+DURATION]][=AMOUNT], such as `light@20+0.2=0.5`. Throws invalid_argument.
Happening parse_happening(std::string_view text);

// A SyntheticScene's paving, and what happens there. A frame depends only on its time, so a scenario is the
// same at every frame rate. Any thread may call it.
class SyntheticScenario {
 public:
  SyntheticScenario(Size size, std::uint32_t seed, std::vector<Happening> happenings);

  Image frame(Seconds time) const;  // NV12

 private:
  Image background_;
  std::uint32_t seed_;
  std::vector<Happening> happenings_;  // in the order of their kinds, which is the way that light takes
};

}  // namespace ocelli

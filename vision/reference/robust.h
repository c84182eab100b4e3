#pragma once

#include <cstddef>
#include <vector>

#include "vision/bit_plane.h"
#include "vision/robust/layout.h"
#include "vision/robust/step.h"

namespace ocelli::reference {

// The `robust` background model, one site at a time.
class Robust {
 public:
  explicit Robust(Size size);

  // Learns one frame, gray or NV12, and returns its foreground.
  BitPlane learn(FrameView frame, const robust::Step& step);

 private:
  robust::Grid grid_;
  std::vector<std::byte> state_;
  std::vector<std::byte> scratch_;
};

// The two stages that cost too little for a device on the host to need its own.
void start_model(FrameView frame, const robust::State& state, const robust::Grid& grid);
robust::Plan plan_frame(FrameView frame, const robust::State& state, const robust::Grid& grid,
                        const robust::Step& step, robust::Shift shift);

}  // namespace ocelli::reference

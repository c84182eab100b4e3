#pragma once

#include <cstddef>
#include <memory>

#include "cpu/mask.h"
#include "vision/model.h"

namespace ocelli::cpu {

// One camera's background model. One thread at a time.
class Background {
 public:
  virtual ~Background() = default;

  // Learns a frame and gives its foreground. Only `robust` reads chroma. `scratch` is a gray picture of the
  // frame's size.
  virtual void learn(FrameView frame, const AnalysisSettings& settings, const ModelAge& age,
                     MutableFrameView scratch, Mask& foreground) = 0;
};

std::size_t adaptive_bytes(Size size);
std::unique_ptr<Background> make_adaptive(Size size);

std::size_t robust_bytes(Size size);
std::unique_ptr<Background> make_robust(Size size);

std::size_t mog2_bytes(Size size);
std::unique_ptr<Background> make_mog2();

}  // namespace ocelli::cpu

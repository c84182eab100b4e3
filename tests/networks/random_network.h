#pragma once

#include "tests/networks/onnx_builder.h"

namespace ocelli::testing {

// A network with random weights that has every operator, joined in every way that YOLOX joins them. Its boxes
// are too small to suppress each other, so each cell shows in the detections.
struct RandomNetwork {
  static constexpr Size input{160, 96};

  // With a picture, the heads have their values for it.
  explicit RandomNetwork(unsigned seed, std::vector<float> picture = {});

  std::vector<Tensor> heads;  // a box, an objectness, and scores for person, car and dog
  onnx::ModelProto model;
};

}  // namespace ocelli::testing

#pragma once

#include <opencv2/core.hpp>

#include "vision/geometry.h"

namespace ocelli {

// The grain that a camera's sensor leaves on every picture, and that no encoder can predict. The pictures get
// the same noise in every run. One thread at a time.
class SensorNoise {
 public:
  // `deviation` is in gray levels.
  SensorNoise(Size size, double deviation);

  // `luma` has the size, and 8 bits a pixel.
  void add_to(cv::Mat& luma);

 private:
  cv::RNG random_;
  cv::Mat field_;  // larger than a picture, which takes it from a random place on
};

}  // namespace ocelli

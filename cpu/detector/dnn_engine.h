#pragma once

#include <opencv2/dnn.hpp>
#include <vector>

#include "vision/network/network.h"

namespace ocelli::cpu {

// Runs a network on one look at a time, with OpenCV's dnn module, on the calling thread. The network must
// outlive it. It takes its memory at the first run.
class DnnEngine {
 public:
  explicit DnnEngine(const Network& network) : network_(network) {}

  // The input layer's channels, plane after plane.
  float* input();
  // The box, objectness and labels of each head in turn, likewise in planes. They last until the next run.
  const std::vector<cv::Mat>& run();

 private:
  void build();

  const Network& network_;
  cv::dnn::Net net_;
  cv::Mat input_;
  std::vector<cv::String> output_names_;
  std::vector<cv::Mat> outputs_;
};

}  // namespace ocelli::cpu

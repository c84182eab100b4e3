#pragma once

#include <onnx/onnx_pb.h>

#include <functional>
#include <string>
#include <vector>

#include "vision/geometry.h"

namespace ocelli::testing {

// A tensor of a graph under construction, and its value for the builder's picture.
struct Tensor {
  std::string name;
  Size size;
  int channels = 0;
  std::vector<float> values;  // plane after plane

  float& at(int channel, int y, int x) { return values[(channel * size.height + y) * size.width + x]; }
  float at(int channel, int y, int x) const { return values[(channel * size.height + y) * size.width + x]; }
};

struct Convolution {
  int channels = 0;
  int window = 1;
  int stride = 1;
  bool depthwise = false;
  // By output and input channel, and by place from the window's centre.
  std::function<float(int to, int from, int dx, int dy)> weight;
  std::function<float(int to)> bias = [](int /*to*/) { return 0.F; };
};

// Writes a graph as PyTorch exports YOLOX, and works each operator out plainly as it goes. That makes it a
// reference which shares nothing with the code under test.
class OnnxBuilder {
 public:
  // `picture` has the planes blue, green and red. Without it, all values are left out.
  explicit OnnxBuilder(Size input, std::vector<float> picture = {});

  const Tensor& picture() const { return picture_; }
  Tensor focus();
  Tensor convolve(const Tensor& from, const Convolution& how);
  Tensor sigmoid(const Tensor& from);
  Tensor silu(const Tensor& from);
  Tensor relu(const Tensor& from, float slope = 0);
  Tensor add(const Tensor& first, const Tensor& second);
  Tensor concat(const std::vector<Tensor>& parts);
  Tensor max_pool(const Tensor& from, int window);
  Tensor upsample(const Tensor& from);

  // Each head has a box, an objectness and class scores. Unless `simplified`, the graph works out their
  // shapes itself.
  onnx::ModelProto finish(const std::vector<Tensor>& heads, bool simplified = true);

 private:
  using Formula = std::function<float(int channel, int y, int x)>;

  onnx::NodeProto& node(const std::string& type, const std::vector<std::string>& inputs);
  std::string floats(const std::vector<std::int64_t>& shape, const std::vector<float>& values);
  std::string integers(const std::vector<std::int64_t>& values);
  Tensor result(const onnx::NodeProto& of, Size size, int channels, const Formula& formula) const;
  Tensor every_second(const Tensor& from, int axis, int start);
  std::string flattened_shape(const Tensor& head);

  onnx::ModelProto model_;
  Tensor picture_;
};

}  // namespace ocelli::testing

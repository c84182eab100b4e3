#include "tests/networks/onnx_builder.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace ocelli::testing {
namespace {

using Integers = std::vector<std::int64_t>;

onnx::AttributeProto& attribute(onnx::NodeProto& node, const std::string& name,
                                onnx::AttributeProto::AttributeType type) {
  onnx::AttributeProto& added = *node.add_attribute();
  added.set_name(name);
  added.set_type(type);
  return added;
}

void set_integer(onnx::NodeProto& node, const std::string& name, int value) {
  attribute(node, name, onnx::AttributeProto::INT).set_i(value);
}

void set_integers(onnx::NodeProto& node, const std::string& name, const Integers& values) {
  attribute(node, name, onnx::AttributeProto::INTS).mutable_ints()->Add(values.begin(), values.end());
}

void set_text(onnx::NodeProto& node, const std::string& name, const std::string& value) {
  attribute(node, name, onnx::AttributeProto::STRING).set_s(value);
}

void set_window(onnx::NodeProto& node, int window, int stride) {
  set_integers(node, "kernel_shape", {window, window});
  set_integers(node, "pads", Integers(4, window / 2));
  set_integers(node, "strides", {stride, stride});
}

void declare(onnx::ValueInfoProto& value, const std::string& name, const Integers& shape) {
  value.set_name(name);
  auto& tensor = *value.mutable_type()->mutable_tensor_type();
  tensor.set_elem_type(onnx::TensorProto::FLOAT);
  for (const std::int64_t side : shape) tensor.mutable_shape()->add_dim()->set_dim_value(side);
}

// Calls `visit` with each place of a window that lies inside, and its number in the window.
template <typename Visit>
void for_window(Size size, int window, int centre_y, int centre_x, const Visit& visit) {
  for (int i = 0; i < window * window; ++i) {
    const int y = centre_y + i / window - window / 2;
    const int x = centre_x + i % window - window / 2;
    if (x >= 0 && y >= 0 && x < size.width && y < size.height) visit(y, x, i);
  }
}

}  // namespace

OnnxBuilder::OnnxBuilder(Size input, std::vector<float> picture)
    : picture_{"images", input, 3, std::move(picture)} {
  model_.set_ir_version(7);
  model_.add_opset_import()->set_version(11);
  model_.mutable_graph()->set_name("test");
  declare(*model_.mutable_graph()->add_input(), picture_.name, {1, 3, input.height, input.width});
}

onnx::NodeProto& OnnxBuilder::node(const std::string& type, const std::vector<std::string>& inputs) {
  onnx::NodeProto& added = *model_.mutable_graph()->add_node();
  added.set_op_type(type);
  added.set_name(type + "_" + std::to_string(model_.graph().node_size()));
  for (const std::string& input : inputs) added.add_input(input);
  added.add_output(std::to_string(model_.graph().node_size()));
  return added;
}

std::string OnnxBuilder::floats(const Integers& shape, const std::vector<float>& values) {
  onnx::TensorProto& tensor = *model_.mutable_graph()->add_initializer();
  tensor.set_name("weights." + std::to_string(model_.graph().initializer_size()));
  tensor.set_data_type(onnx::TensorProto::FLOAT);
  tensor.mutable_dims()->Add(shape.begin(), shape.end());
  if (!values.empty()) tensor.set_raw_data(values.data(), values.size() * sizeof(float));
  return tensor.name();
}

std::string OnnxBuilder::integers(const Integers& values) {
  onnx::NodeProto& constant = node("Constant", {});
  onnx::TensorProto& tensor = *attribute(constant, "value", onnx::AttributeProto::TENSOR).mutable_t();
  tensor.set_data_type(onnx::TensorProto::INT64);
  tensor.add_dims(std::ssize(values));
  tensor.mutable_int64_data()->Add(values.begin(), values.end());
  return constant.output(0);
}

Tensor OnnxBuilder::result(const onnx::NodeProto& of, Size size, int channels, const Formula& formula) const {
  Tensor tensor{of.output(0), size, channels};
  if (picture_.values.empty()) return tensor;
  for (int channel = 0; channel < channels; ++channel) {
    for (int i = 0; i < size.pixels(); ++i)
      tensor.values.push_back(formula(channel, i / size.width, i % size.width));
  }
  return tensor;
}

Tensor OnnxBuilder::every_second(const Tensor& from, int axis, int start) {
  const bool rows = axis == 2;
  const auto& slice =
      node("Slice", {from.name, integers({start}), integers({INT64_MAX}), integers({axis}), integers({2})});
  return result(slice, {from.size.width / (rows ? 1 : 2), from.size.height / (rows ? 2 : 1)}, from.channels,
                [&](int c, int y, int x) {
                  return rows ? from.at(c, 2 * y + start, x) : from.at(c, y, 2 * x + start);
                });
}

Tensor OnnxBuilder::focus() {
  std::vector<Tensor> parts;
  for (const int x : {0, 1}) {
    for (const int y : {0, 1}) parts.push_back(every_second(every_second(picture_, 2, y), 3, x));
  }
  return concat(parts);
}

Tensor OnnxBuilder::convolve(const Tensor& from, const Convolution& how) {
  const int sources = how.depthwise ? 1 : from.channels;
  const int area = how.window * how.window;
  std::vector<float> weights;
  std::vector<float> bias;
  for (int to = 0; to < how.channels; ++to) {
    bias.push_back(how.bias(to));
    for (int i = 0; i < sources * area; ++i) {
      weights.push_back(
          how.weight(to, i / area, i % how.window - how.window / 2, i % area / how.window - how.window / 2));
    }
  }
  auto& conv = node("Conv", {from.name, floats({how.channels, sources, how.window, how.window}, weights),
                             floats({how.channels}, bias)});
  set_window(conv, how.window, how.stride);
  set_integer(conv, "group", how.depthwise ? how.channels : 1);
  const Size size{ceil_div(from.size.width, how.stride), ceil_div(from.size.height, how.stride)};
  return result(conv, size, how.channels, [&](int to, int centre_y, int centre_x) {
    float sum = bias[to];
    for_window(from.size, how.window, centre_y * how.stride, centre_x * how.stride, [&](int y, int x, int i) {
      for (int source = 0; source < sources; ++source)
        sum += weights[(to * sources + source) * area + i] * from.at(how.depthwise ? to : source, y, x);
    });
    return sum;
  });
}

Tensor OnnxBuilder::sigmoid(const Tensor& from) {
  return result(node("Sigmoid", {from.name}), from.size, from.channels,
                [&](int c, int y, int x) { return 1 / (1 + std::exp(-from.at(c, y, x))); });
}

Tensor OnnxBuilder::silu(const Tensor& from) {
  const Tensor gate = sigmoid(from);
  return result(node("Mul", {from.name, gate.name}), from.size, from.channels,
                [&](int c, int y, int x) { return from.at(c, y, x) * gate.at(c, y, x); });
}

Tensor OnnxBuilder::relu(const Tensor& from, float slope) {
  auto& relu = node(slope == 0 ? "Relu" : "LeakyRelu", {from.name});
  if (slope != 0) attribute(relu, "alpha", onnx::AttributeProto::FLOAT).set_f(slope);
  return result(relu, from.size, from.channels,
                [&](int c, int y, int x) { return std::max(from.at(c, y, x), slope * from.at(c, y, x)); });
}

Tensor OnnxBuilder::add(const Tensor& first, const Tensor& second) {
  return result(node("Add", {first.name, second.name}), first.size, first.channels,
                [&](int c, int y, int x) { return first.at(c, y, x) + second.at(c, y, x); });
}

Tensor OnnxBuilder::concat(const std::vector<Tensor>& parts) {
  auto& concat = node("Concat", {});
  set_integer(concat, "axis", 1);
  Tensor all{concat.output(0), parts.front().size};
  for (const Tensor& part : parts) {
    concat.add_input(part.name);
    all.channels += part.channels;
    all.values.insert(all.values.end(), part.values.begin(), part.values.end());
  }
  return all;
}

Tensor OnnxBuilder::max_pool(const Tensor& from, int window) {
  auto& pool = node("MaxPool", {from.name});
  set_window(pool, window, 1);
  return result(pool, from.size, from.channels, [&](int c, int centre_y, int centre_x) {
    float most = -std::numeric_limits<float>::infinity();
    for_window(from.size, window, centre_y, centre_x,
               [&](int y, int x, int /*place*/) { most = std::max(most, from.at(c, y, x)); });
    return most;
  });
}

Tensor OnnxBuilder::upsample(const Tensor& from) {
  auto& resize = node("Resize", {from.name, floats({0}, {}), floats({4}, {1, 1, 2, 2})});
  set_text(resize, "mode", "nearest");
  set_text(resize, "coordinate_transformation_mode", "asymmetric");
  set_text(resize, "nearest_mode", "floor");
  return result(resize, {2 * from.size.width, 2 * from.size.height}, from.channels,
                [&](int c, int y, int x) { return from.at(c, y / 2, x / 2); });
}

std::string OnnxBuilder::flattened_shape(const Tensor& head) {
  const std::string whole = node("Shape", {head.name}).output(0);
  const std::string kept = node("Slice", {whole, integers({0}), integers({2}), integers({0})}).output(0);
  auto& shape = node("Concat", {kept, integers({-1})});
  set_integer(shape, "axis", 0);
  return shape.output(0);
}

onnx::ModelProto OnnxBuilder::finish(const std::vector<Tensor>& heads, bool simplified) {
  std::vector<std::string> flat;
  std::int64_t cells = 0;
  for (const Tensor& head : heads) {
    const std::string shape = simplified ? integers({1, head.channels, -1}) : flattened_shape(head);
    flat.push_back(node("Reshape", {head.name, shape}).output(0));
    cells += head.size.pixels();
  }
  auto& all = node("Concat", flat);
  set_integer(all, "axis", 2);
  auto& output = node("Transpose", {all.output(0)});
  set_integers(output, "perm", {0, 2, 1});
  declare(*model_.mutable_graph()->add_output(), output.output(0), {1, cells, heads.front().channels});
  return model_;
}

}  // namespace ocelli::testing

#include "vision/network/lowering.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <variant>

#include "vision/network/onnx.h"
#include "vision/network/onnx_node.h"

namespace ocelli {
namespace {

// Several times what YOLOX-X needs at 640x640.
constexpr int max_nodes = 4096;
constexpr int max_input_side = 1280;
constexpr int max_channels = 8192;
constexpr int max_window = 15;
constexpr int max_heads = 5;
constexpr std::int64_t max_tensor = std::int64_t{1} << 26;
constexpr std::int64_t max_all_tensors = std::int64_t{1} << 30;
constexpr double max_multiply_adds = 1e12;
constexpr int default_input_side = 416;  // where the file leaves it open

// What a name in the graph stands for.
struct Constant {
  const onnx::TensorProto* tensor = nullptr;
};
struct Picture {  // the input, or every second row or column of it
  Size step{1, 1};
  Focus::Place first;
};
struct Feature {
  int layer = 0;
};
struct Gate {  // the sigmoid in x * sigmoid(x)
  int layer = 0;
};
struct Joined {  // becomes either a layer or a head
  std::vector<int> layers;
};
struct Shape {};  // an export that was not simplified works out a head's shape, which is known here anyway
struct Cells {    // of heads, end to end
  std::vector<Head> heads;
  bool transposed = false;
};
using Value = std::variant<Constant, Picture, Feature, Gate, Joined, Shape, Cells>;

class Lowering {
 public:
  explicit Lowering(const onnx::GraphProto& graph) {
    check_operators(graph);
    for (const auto& tensor : graph.initializer()) values_[tensor.name()] = Constant{&tensor};
    read_input(graph);
    for (const auto& node : graph.node()) {
      for (const std::string& name : node.input()) ++uses_[name];
    }
    for (const auto& proto : graph.node()) {
      const OnnxNode node(proto);
      node.require(proto.output_size() == 1, "has not exactly one output");
      Value value = (this->*operators().at(proto.op_type()))(node);
      node.require(values_.emplace(proto.output(0), std::move(value)).second, "writes a name twice",
                   ErrorCode::damaged);
    }
    read_output(graph);
  }

  Network take() { return std::move(network_); }

 private:
  using Operator = Value (Lowering::*)(const OnnxNode&);

  static const std::map<std::string, Operator>& operators() {
    static const std::map<std::string, Operator> all = {{"Add", &Lowering::add},
                                                        {"Cast", &Lowering::shape},
                                                        {"Concat", &Lowering::concat},
                                                        {"Constant", &Lowering::constant},
                                                        {"Conv", &Lowering::convolution},
                                                        {"Gather", &Lowering::shape},
                                                        {"Identity", &Lowering::identity},
                                                        {"LeakyRelu", &Lowering::relu},
                                                        {"MaxPool", &Lowering::max_pool},
                                                        {"Mul", &Lowering::multiply},
                                                        {"Relu", &Lowering::relu},
                                                        {"Reshape", &Lowering::reshape},
                                                        {"Resize", &Lowering::resize},
                                                        {"Shape", &Lowering::shape},
                                                        {"Sigmoid", &Lowering::sigmoid},
                                                        {"Slice", &Lowering::slice},
                                                        {"Transpose", &Lowering::transpose},
                                                        {"Unsqueeze", &Lowering::shape}};
    return all;
  }

  static void check_operators(const onnx::GraphProto& graph) {
    if (graph.node_size() > max_nodes) {
      throw Error(ErrorCode::unsupported,
                  fmt::format("it is too large: {} nodes, and the most is {}", graph.node_size(), max_nodes));
    }
    for (const auto& node : graph.node()) {
      const bool standard = node.domain().empty() || node.domain() == "ai.onnx";
      if (standard && operators().contains(node.op_type())) continue;
      throw Error(ErrorCode::unsupported,
                  fmt::format("it has the operator {}, which Ocelli lacks; export a YOLOX model without "
                              "decoding or suppression",
                              quoted_name(standard ? node.op_type() : node.domain() + "." + node.op_type())));
    }
  }

  void read_input(const onnx::GraphProto& graph) {
    std::vector<const onnx::ValueInfoProto*> inputs;
    for (const auto& input : graph.input()) {
      if (!values_.contains(input.name())) inputs.push_back(&input);
    }
    const auto refuse = [] {
      return Error(
          ErrorCode::unsupported,
          fmt::format("its input is not one picture of 3 x height x width, with even sides of up to {}",
                      max_input_side));
    };
    if (inputs.size() != 1) throw refuse();
    const auto& dims = inputs[0]->type().tensor_type().shape().dim();
    if (dims.size() != 4 || dims[1].dim_value() != 3) throw refuse();
    const auto side = [&](int axis) {
      const std::int64_t value = dims[axis].has_dim_value() ? dims[axis].dim_value() : default_input_side;
      if (value < 2 || value > max_input_side || value % 2 != 0) throw refuse();
      return static_cast<int>(value);
    };
    network_.input = {side(3), side(2)};
    values_[inputs[0]->name()] = Picture{};
  }

  void read_output(const onnx::GraphProto& graph) {
    const auto found = graph.output_size() == 1 ? values_.find(graph.output(0).name()) : values_.end();
    const auto* cells = found == values_.end() ? nullptr : std::get_if<Cells>(&found->second);
    if (!cells || !cells->transposed) {
      throw Error(ErrorCode::unsupported,
                  "its output is not that of YOLOX: a box, an objectness and class scores for each cell");
    }
    network_.heads = cells->heads;
  }

  Value& input(const OnnxNode& node, int index) {
    const auto found = node.has_input(index) ? values_.find(node->input(index)) : values_.end();
    node.require(found != values_.end(), "reads something that no earlier node makes", ErrorCode::damaged);
    return found->second;
  }

  template <typename Kind>
  Kind& input_as(const OnnxNode& node, int index) {
    auto* value = std::get_if<Kind>(&input(node, index));
    node.require(value != nullptr, "is used in a way that YOLOX does not use it");
    return *value;
  }

  template <typename Kind>
  bool input_is(const OnnxNode& node, int index) {
    return std::holds_alternative<Kind>(input(node, index));
  }

  Integers integers(const OnnxNode& node, int index) {
    return node.integers_of(*input_as<Constant>(node, index).tensor);
  }

  // The layer that makes this input, which may have to be added first.
  int layer_of(const OnnxNode& node, int index) {
    Value& value = input(node, index);
    if (const auto* picture = std::get_if<Picture>(&value); picture && picture->step == Size{1, 1})
      value = start(node, {});
    if (const auto* joined = std::get_if<Joined>(&value)) value = join(node, joined->layers);
    return input_as<Feature>(node, index).layer;
  }

  Feature append(const OnnxNode& node, Layer layer) {
    const std::int64_t elements = layer.size.pixels() * layer.channels;
    elements_ += elements;
    weights_ += layer.weights.size();
    multiply_adds_ += static_cast<double>(layer.weights.size()) * static_cast<double>(layer.size.pixels());
    node.require(layer.channels <= max_channels && elements <= max_tensor && elements_ <= max_all_tensors &&
                     std::max(layer.size.width, layer.size.height) <= max_input_side &&
                     weights_ * sizeof(float) <= max_model_bytes && multiply_adds_ <= max_multiply_adds,
                 "makes the network too large");
    network_.layers.push_back(std::move(layer));
    return {static_cast<int>(network_.layers.size()) - 1};
  }

  Feature start(const OnnxNode& node, const Focus& focus) {
    node.require(network_.layers.empty(), "reads the picture a second time");
    network_.focus = focus;
    return append(node, {.size = {network_.input.width / focus.side, network_.input.height / focus.side},
                         .channels = 3 * static_cast<int>(focus.places.size())});
  }

  Feature join(const OnnxNode& node, const std::vector<int>& parts) {
    Layer layer{.kind = Layer::Kind::concat, .inputs = parts, .size = network_.layers[parts[0]].size};
    for (const int part : parts) {
      node.require(
          network_.layers[part].channels % Layer::channel_group == 0,
          fmt::format("reads joined tensors whose channels are no multiple of {}", Layer::channel_group));
      layer.channels = std::min(layer.channels + network_.layers[part].channels, max_channels + 1);
    }
    return append(node, std::move(layer));
  }

  // A layer that slides a window over the node's first input.
  Layer windowed(const OnnxNode& node, Layer::Kind kind, const Integers& sides) {
    const int from = layer_of(node, 0);
    node.require(sides.size() == 2 && sides[0] == sides[1] && sides[0] % 2 == 1 && sides[0] <= max_window,
                 fmt::format("has a window that is not square, odd and at most {} wide", max_window));
    node.require(node.integers("pads", Integers(4, 0)) == Integers(4, sides[0] / 2) &&
                     node.text("auto_pad", "NOTSET") == "NOTSET",
                 "is not padded by half its window");
    node.require(node.integers("dilations", {1, 1}) == Integers{1, 1}, "has a dilation");
    const Integers strides = node.integers("strides", {1, 1});
    node.require(strides == Integers{1, 1} || strides == Integers{2, 2}, "has a stride other than 1 or 2");
    const auto stride = static_cast<int>(strides[0]);
    const Layer& before = network_.layers[from];
    return {.kind = kind,
            .inputs = {from},
            .size = {ceil_div(before.size.width, stride), ceil_div(before.size.height, stride)},
            .channels = before.channels,
            .window = static_cast<int>(sides[0]),
            .stride = stride};
  }

  Value convolution(const OnnxNode& node) {
    const onnx::TensorProto& filter = *input_as<Constant>(node, 1).tensor;
    node.require(filter.dims_size() == 4, "is not two-dimensional");
    Layer layer = windowed(node, Layer::Kind::convolution, {filter.dims(2), filter.dims(3)});
    layer.weights = node.floats_of(filter);
    const std::int64_t groups = node.integer("group", 1);
    layer.depthwise = groups != 1;
    node.require(!layer.depthwise || (groups == layer.channels && groups == filter.dims(0)),
                 "has groups, and is not depthwise");
    node.require(!layer.weights.empty() && filter.dims(1) == layer.channels / groups,
                 "has weights that do not fit its input", ErrorCode::damaged);
    layer.channels = static_cast<int>(filter.dims(0));
    layer.bias = node.has_input(2) ? node.floats_of(*input_as<Constant>(node, 2).tensor)
                                   : std::vector<float>(layer.channels);
    node.require(std::ssize(layer.bias) == layer.channels, "has a bias that does not fit its weights",
                 ErrorCode::damaged);
    linear_.insert(node->output(0));
    return append(node, std::move(layer));
  }

  Value max_pool(const OnnxNode& node) {
    Layer layer = windowed(node, Layer::Kind::max_pool, node.integers("kernel_shape", {}));
    node.require(layer.stride == 1 || node.integer("ceil_mode", 0) == 0, "rounds its size up");
    return append(node, std::move(layer));
  }

  // The convolution whose output only this activation reads, with as many nodes as `readers`.
  int activated(const OnnxNode& node, int readers) {
    const int layer = input_as<Feature>(node, 0).layer;
    node.require(linear_.contains(node->input(0)) && uses_[node->input(0)] == readers,
                 "is not the activation of one convolution");
    return layer;
  }

  Value relu(const OnnxNode& node) {
    constexpr float default_slope = 0.01F;
    const int index = activated(node, 1);
    const auto* alpha = node.attribute("alpha");
    Layer& layer = network_.layers[index];
    layer.activation = Activation::leaky_relu;
    if (node->op_type() == "LeakyRelu") layer.slope = alpha ? alpha->f() : default_slope;
    node.require(std::abs(layer.slope) <= 1, "has a slope beyond 1");
    return Feature{index};
  }

  Value sigmoid(const OnnxNode& node) {
    if (node.has_input(0) && uses_[node->input(0)] == 2) return Gate{activated(node, 2)};
    const int layer = activated(node, 1);
    network_.layers[layer].activation = Activation::sigmoid;
    return Feature{layer};
  }

  Value multiply(const OnnxNode& node) {
    const int gate = input_is<Gate>(node, 0) ? 0 : 1;
    const int layer = input_as<Gate>(node, gate).layer;
    node.require(input_as<Feature>(node, 1 - gate).layer == layer, "is not part of a SiLU");
    network_.layers[layer].activation = Activation::silu;
    return Feature{layer};
  }

  Value add(const OnnxNode& node) {
    const std::vector parts{layer_of(node, 0), layer_of(node, 1)};
    const Layer& first = network_.layers[parts[0]];
    const Layer& second = network_.layers[parts[1]];
    node.require(first.size == second.size && first.channels == second.channels,
                 "adds tensors of different shapes");
    return append(
        node, {.kind = Layer::Kind::add, .inputs = parts, .size = first.size, .channels = first.channels});
  }

  Value resize(const OnnxNode& node) {
    const int from = layer_of(node, 0);
    // When doubling, these ways of placing and rounding all repeat each pixel.
    const std::string placing = node.text("coordinate_transformation_mode", "half_pixel");
    const std::string rounding = node.text("nearest_mode", "round_prefer_floor");
    const bool repeats = placing == "asymmetric" ? rounding.ends_with("floor")
                                                 : placing == "half_pixel" && rounding.starts_with("round");
    const int scales = node->input_size() == 2 ? 1 : 2;
    node.require(
        node.text("mode", "nearest") == "nearest" && repeats && node.has_input(scales) &&
            node.floats_of(*input_as<Constant>(node, scales).tensor) == std::vector<float>{1, 1, 2, 2},
        "does not double the size by repeating pixels");
    const Layer& before = network_.layers[from];
    return append(node, {.kind = Layer::Kind::upsample,
                         .inputs = {from},
                         .size = {2 * before.size.width, 2 * before.size.height},
                         .channels = before.channels,
                         .stride = 2});
  }

  Value slice(const OnnxNode& node) {
    if (input_is<Shape>(node, 0)) return Shape{};
    Picture picture = input_as<Picture>(node, 0);
    const Integers starts = integers(node, 1);
    const Integers ends = integers(node, 2);
    const Integers axes = integers(node, 3);
    constexpr std::string_view problem = "does not take every second row or column of the picture";
    node.require(starts.size() == axes.size() && ends.size() == axes.size() &&
                     integers(node, 4) == Integers(axes.size(), 2),
                 problem);
    for (std::size_t i = 0; i < axes.size(); ++i) {
      const bool rows = axes[i] == 2;
      int& step = rows ? picture.step.height : picture.step.width;
      node.require((rows || axes[i] == 3) && step == 1 && (starts[i] == 0 || starts[i] == 1) &&
                       ends[i] >= (rows ? network_.input.height : network_.input.width),
                   problem);
      step = 2;
      (rows ? picture.first.y : picture.first.x) = static_cast<int>(starts[i]);
    }
    return picture;
  }

  Value concat(const OnnxNode& node) {
    if (input_is<Shape>(node, 0) || input_is<Constant>(node, 0)) return Shape{};
    if (input_is<Cells>(node, 0)) return concat_cells(node);
    node.require(node.integer("axis", 0) == 1, "does not join channels");
    if (input_is<Picture>(node, 0)) return concat_pictures(node);
    Joined joined;
    for (int i = 0; i < node->input_size(); ++i) {
      joined.layers.push_back(layer_of(node, i));
      node.require(network_.layers[joined.layers[i]].size == network_.layers[joined.layers[0]].size,
                   "joins tensors of different sizes", ErrorCode::damaged);
    }
    return joined;
  }

  Value concat_pictures(const OnnxNode& node) {
    Focus focus{.side = 2, .places = {}};
    for (int i = 0; i < node->input_size(); ++i) {
      const Picture& picture = input_as<Picture>(node, i);
      node.require(picture.step == Size{2, 2} && i < Focus::max_places,
                   "does not join squares of 2x2 pixels");
      focus.places.push_back(picture.first);
    }
    return start(node, focus);
  }

  Value concat_cells(const OnnxNode& node) {
    Cells all;
    for (int i = 0; i < node->input_size(); ++i) {
      const Cells& part = input_as<Cells>(node, i);
      all.heads.insert(all.heads.end(), part.heads.begin(), part.heads.end());
      const auto labels = [&](const Head& head) { return network_.layers[head.labels].channels; };
      node.require(node.integer("axis", 0) == 2 && !part.transposed && all.heads.size() <= max_heads &&
                       labels(all.heads.back()) == labels(all.heads.front()),
                   fmt::format("does not join the cells of up to {} like heads", max_heads));
    }
    return all;
  }

  Value reshape(const OnnxNode& node) {
    const std::vector<int>& parts = input_as<Joined>(node, 0).layers;
    const auto part = [&](int index) -> const Layer& { return network_.layers[parts[index]]; };
    constexpr std::string_view problem = "does not flatten a box, an objectness and class scores";
    node.require(parts.size() == 3 && part(0).channels == 4 && part(1).channels == 1 &&
                     part(1).activation == Activation::sigmoid && part(2).activation == Activation::sigmoid,
                 problem);
    if (!input_is<Shape>(node, 1)) {
      const Integers shape = integers(node, 1);
      node.require(shape.size() == 3 && (shape[1] == 0 || shape[1] == 5 + part(2).channels), problem);
    }
    return Cells{{{parts[0], parts[1], parts[2]}}};
  }

  Value transpose(const OnnxNode& node) {
    const Cells& cells = input_as<Cells>(node, 0);
    node.require(!cells.transposed && node.integers("perm", {}) == Integers{0, 2, 1},
                 "does not put the cells first");
    return Cells{cells.heads, true};
  }

  Value constant(
      const OnnxNode& node) {  // NOLINT(readability-make-member-function-const): it is in the table
    const auto* value = node.attribute("value");
    node.require(value != nullptr, "has no tensor");
    return Constant{&value->t()};
  }

  Value identity(const OnnxNode& node) { return input_as<Constant>(node, 0); }

  Value shape(const OnnxNode& node) {
    if (node->op_type() == "Shape") {
      input_as<Joined>(node, 0);
    } else if (!input_is<Constant>(node, 0)) {
      input_as<Shape>(node, 0);
    }
    return Shape{};
  }

  Network network_;
  std::map<std::string, Value> values_;
  std::map<std::string, int> uses_;
  std::set<std::string> linear_;  // the outputs of convolutions, before any activation
  std::int64_t elements_ = 0;
  std::size_t weights_ = 0;
  double multiply_adds_ = 0;
};

}  // namespace

Network lower(const onnx::GraphProto& graph) {
  return Lowering(graph).take();
}

}  // namespace ocelli

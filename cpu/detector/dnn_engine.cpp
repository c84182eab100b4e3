#include "cpu/detector/dnn_engine.h"

#include <opencv2/dnn/all_layers.hpp>
#include <opencv2/dnn/layer.hpp>

#include "cpu/detector/silu.h"

namespace ocelli::cpu {
namespace {

// OpenCV's own Swish takes an exponential one number at a time, which costs more than the convolutions. Any
// activation layer is fused into the convolution before it.
class SiluLayer final : public cv::dnn::ActivationLayer {
 public:
  static cv::String type_name() {
    static const cv::String registered = [] {
      cv::dnn::LayerFactory::registerLayer("OcelliSilu", [](cv::dnn::LayerParams& params) {
        cv::Ptr<cv::dnn::Layer> layer = cv::makePtr<SiluLayer>();
        layer->setParamsFrom(params);
        return layer;
      });
      return "OcelliSilu";
    }();
    return registered;
  }

  using ActivationLayer::forward;
  using ActivationLayer::forwardSlice;

  // It works in place, which fusing relies on.
  bool getMemoryShapes(const std::vector<cv::dnn::MatShape>& inputs, int required_outputs,
                       std::vector<cv::dnn::MatShape>& outputs,
                       std::vector<cv::dnn::MatShape>& internals) const override {
    ActivationLayer::getMemoryShapes(inputs, required_outputs, outputs, internals);
    return true;
  }

  void forwardSlice(const float* from, float* to, int length, std::size_t plane, int first_channel,
                    int end_channel) const override {
    for (int channel = first_channel; channel < end_channel; ++channel, from += plane, to += plane)
      silu({from, static_cast<std::size_t>(length)}, to);
  }

  void forward(cv::InputArrayOfArrays inputs, cv::OutputArrayOfArrays outputs,
               cv::OutputArrayOfArrays /*internals*/) override {
    const cv::Mat from = inputs.getMat(0);
    silu({from.ptr<float>(), from.total()}, outputs.getMat(0).ptr<float>());
  }
};

// OpenCV only reads them.
cv::Mat borrowed(const std::vector<float>& numbers, const std::vector<int>& shape) {
  return {shape, CV_32F, const_cast<float*>(numbers.data())};
}

cv::dnn::LayerParams describe(const Layer& layer, const Layer& before) {
  cv::dnn::LayerParams params;
  params.set("kernel_size", layer.window);
  params.set("pad", layer.window / 2);
  params.set("stride", layer.stride);
  switch (layer.kind) {
    case Layer::Kind::convolution:
      params.type = "Convolution";
      params.set("num_output", layer.channels);
      params.set("group", layer.depthwise ? layer.channels : 1);
      params.blobs = {borrowed(layer.weights, {layer.channels, layer.depthwise ? 1 : before.channels,
                                               layer.window, layer.window}),
                      borrowed(layer.bias, {layer.channels, 1})};
      break;
    case Layer::Kind::max_pool:
      params.type = "Pooling";
      params.set("pool", "max");
      params.set("ceil_mode", false);
      break;
    case Layer::Kind::upsample:
      params.type = "Resize";
      params.set("interpolation", "nearest");
      params.set("zoom_factor", layer.stride);
      break;
    case Layer::Kind::add:
      params.type = "Eltwise";
      break;
    case Layer::Kind::concat:
      params.type = "Concat";
      break;
    case Layer::Kind::input:
      break;
  }
  return params;
}

cv::dnn::LayerParams describe_activation(const Layer& layer) {
  cv::dnn::LayerParams params;
  params.type = layer.activation == Activation::sigmoid ? "Sigmoid" : "ReLU";
  if (layer.activation == Activation::silu) params.type = SiluLayer::type_name();
  params.set("negative_slope", layer.slope);
  return params;
}

}  // namespace

float* DnnEngine::input() {
  const Layer& first = network_.layers.front();
  input_.create({1, first.channels, first.size.height, first.size.width}, CV_32F);
  return input_.ptr<float>();
}

void DnnEngine::build() {
  std::vector<int> ids{0};  // OpenCV's, of what makes each layer's tensor
  std::vector<cv::String> names{""};
  const auto add = [&](cv::dnn::LayerParams params, const std::vector<int>& inputs, const std::string& name) {
    const int id = net_.addLayer(name, params.type, params);
    for (int i = 0; i < std::ssize(inputs); ++i) net_.connect(ids[inputs[i]], 0, id, i);
    names.back() = name;
    return id;
  };
  for (int index = 1; index < std::ssize(network_.layers); ++index) {
    const Layer& layer = network_.layers[index];
    names.emplace_back();
    ids.push_back(
        add(describe(layer, network_.layers[layer.inputs[0]]), layer.inputs, std::to_string(index)));
    if (layer.activation != Activation::none)
      ids.back() = add(describe_activation(layer), {index}, std::to_string(index) + "a");
  }
  for (const Head& head : network_.heads) {
    for (const int layer : {head.box, head.objectness, head.labels}) output_names_.push_back(names[layer]);
  }
  net_.setPreferableBackend(cv::dnn::DNN_BACKEND_OPENCV);
}

const std::vector<cv::Mat>& DnnEngine::run() {
  if (output_names_.empty()) build();
  net_.setInput(input_);
  net_.forward(outputs_, output_names_);
  return outputs_;
}

}  // namespace ocelli::cpu

// A model's file. What is taken must be consistent, as the devices check nothing again.
#include <algorithm>

#include "tests/fuzz/target.h"
#include "vision/network/network.h"
#include "vision/network/onnx.h"

namespace ocelli::fuzz {
namespace {

void read_model(const std::string& input) {
  const auto network = parse_network(input, "fuzzed.onnx");
  const std::vector<Layer>& layers = network->layers;
  for (int index = 1; index < std::ssize(layers); ++index) {
    const Layer& layer = layers[index];
    require(layer.size.pixels() > 0 && layer.channels > 0 && layer.window > 0 && !layer.inputs.empty());
    require(std::ranges::min(layer.inputs) >= 0 && std::ranges::max(layer.inputs) < index);
    if (layer.kind != Layer::Kind::convolution) continue;
    const std::int64_t sources = layer.depthwise ? 1 : layers[layer.inputs[0]].channels;
    require(std::ssize(layer.weights) == sources * layer.channels * layer.window * layer.window);
  }
  for (const Head& head : network->heads) {
    require(layers.at(head.labels).channels == std::ssize(network->labels));
    require(layers.at(head.box).size == layers.at(head.labels).size);
  }
}

const Target onnx("onnx", read_model);

}  // namespace
}  // namespace ocelli::fuzz

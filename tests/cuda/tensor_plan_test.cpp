#include "cuda/detector/tensor_plan.h"

#include <gtest/gtest.h>

#include "tests/networks/random_network.h"
#include "vision/network/onnx.h"

namespace ocelli::cuda {
namespace {

// Plays a network on memory that holds, for each number, the layer that wrote it.
class Memory {
 public:
  Memory(const Network& network, const TensorPlan& plan)
      : network_(network), plan_(plan), writers_(plan.size) {}

  void run(int index) {
    const Layer& layer = network_.layers[index];
    // A concat's parts may lie inside it. Any other layer must leave its inputs whole.
    const bool concat = layer.kind == Layer::Kind::concat;
    if (!concat) each(index, [&](int& writer) { writer = index; });
    for (const int input : layer.inputs) EXPECT_TRUE(holds(input)) << index << " reads " << input;
    if (concat)
      each(index, [&](int& writer) { writer = writers_of(index).contains(writer) ? writer : index; });
  }

  bool holds(int layer) {
    const std::set<int> allowed = writers_of(layer);
    bool whole = true;
    each(layer, [&](int writer) { whole = whole && allowed.contains(writer); });
    return whole;
  }

 private:
  std::set<int> writers_of(int index) const {
    std::set<int> writers{index};
    const Layer& layer = network_.layers[index];
    if (layer.kind == Layer::Kind::concat) writers.insert(layer.inputs.begin(), layer.inputs.end());
    return writers;
  }

  template <typename Visit>
  void each(int layer, const Visit& visit) {
    const TensorPlan::Place& place = plan_.places[layer];
    for (std::int64_t pixel = 0; pixel < network_.layers[layer].size.pixels(); ++pixel) {
      for (int channel = 0; channel < place.channels; channel += Layer::channel_group)
        visit(writers_.at(place.start + pixel * place.pitch + place.first_channel + channel));
    }
  }

  const Network& network_;
  const TensorPlan& plan_;
  std::vector<int> writers_;
};

bool has_window(const Layer& layer) {
  return layer.window > 1 && !layer.depthwise;
}

TEST(TensorPlan, SharesMemoryAndOverwritesNothingThatIsStillNeeded) {
  const auto network = parse_network(testing::RandomNetwork(1).model.SerializeAsString(), "random.onnx");
  const TensorPlan plan = plan_tensors(*network, has_window);
  Memory memory(*network, plan);
  std::int64_t apart = 0;
  int in_place = 0;
  for (int index = 0; index < std::ssize(network->layers); ++index) {
    memory.run(index);
    const Layer& layer = network->layers[index];
    const auto packed = [&](int one) { return plan.places[one].pitch == plan.places[one].channels; };
    EXPECT_TRUE(!has_window(layer) || (packed(index) && packed(layer.inputs[0]))) << index;
    apart += layer.size.pixels() * layer.channels;
    in_place += packed(index) ? 0 : 1;
  }
  for (const Head& head : network->heads)
    EXPECT_TRUE(memory.holds(head.box) && memory.holds(head.objectness) && memory.holds(head.labels));
  EXPECT_LT(plan.size, apart * 2 / 3);
  EXPECT_GE(in_place, 4);
}

}  // namespace
}  // namespace ocelli::cuda

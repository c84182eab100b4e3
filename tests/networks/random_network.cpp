#include "tests/networks/random_network.h"

#include <cmath>
#include <random>

namespace ocelli::testing {
namespace {

class RandomLayers {
 public:
  RandomLayers(OnnxBuilder& net, unsigned seed) : net_(net), random_(seed) {}

  // Its output is about `gain` times as large as its input.
  Tensor linear(const Tensor& from, Convolution how, float gain, const std::vector<float>& bias = {}) {
    const int terms = how.window * how.window * (how.depthwise ? 1 : from.channels);
    how.weight = [&](int, int, int, int) {
      return draw() * gain * std::sqrt(3.F / static_cast<float>(terms));
    };
    how.bias = [&](int to) { return bias.empty() ? draw() / 4 : bias[to]; };
    return net_.convolve(from, how);
  }
  Tensor silu(const Tensor& from, const Convolution& how) { return net_.silu(linear(from, how, 1.6F)); }

  Tensor head(const Tensor& from) {
    const Tensor box = linear(from, {4}, 0.02F, {0.5, 0.5, -1.2, -1});
    const Tensor objectness = net_.sigmoid(linear(from, {1}, 0.4F, {1.5}));
    return net_.concat({box, objectness, net_.sigmoid(linear(from, {3}, 0.5F, {1, 1, 1}))});
  }

 private:
  float draw() { return static_cast<float>(random_() % 2001) / 1000 - 1; }

  OnnxBuilder& net_;
  std::mt19937 random_;
};

}  // namespace

RandomNetwork::RandomNetwork(unsigned seed, std::vector<float> picture) {
  OnnxBuilder net(input, std::move(picture));
  RandomLayers add(net, seed);
  const bool plain = seed % 2 == 0;  // as a Darknet backbone, with no focus, and exported without simplifying
  Tensor x = net.silu(add.linear(plain ? net.picture() : net.focus(), {16, 3, plain ? 2 : 1}, 0.01F));
  x = add.silu(add.silu(x, {16, 3, 2, true}), {24});
  const Tensor left = add.silu(x, {8});
  const Tensor right = add.silu(x, {16});
  x = net.concat({net.add(left, add.silu(add.silu(left, {8}), {8, 3, 1, true})), right});
  x = net.relu(add.linear(x, {20, 3, 2}, 1.4F), 0.1F);
  x = add.silu(x, {20, 5, 1, true});
  const Tensor fine = net.relu(add.linear(x, {40, 1, 2}, 1.4F));
  x = add.silu(add.silu(fine, {40, 3, 2, true}), {16, 3});
  const Tensor lateral = add.silu(net.concat({x, net.max_pool(x, 3), net.max_pool(x, 9)}), {8});
  const Tensor top = add.silu(net.concat({net.upsample(lateral), fine}), {32});
  const Tensor bottom =
      add.silu(net.concat({net.concat({add.silu(top, {8, 3, 2}), lateral}), lateral}), {32});
  heads = {add.head(top), add.head(bottom)};
  model = net.finish(heads, !plain);
  auto& labels = *model.add_metadata_props();
  labels.set_key("labels");
  labels.set_value("Person, car,dog");
}

}  // namespace ocelli::testing

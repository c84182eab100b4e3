#include "tests/support/tiny_network.h"

#include <array>
#include <cmath>

#include "tests/networks/onnx_builder.h"
#include "vision/network/onnx.h"

namespace ocelli::testing {
namespace {

constexpr int colours = 3;
constexpr std::array coco_label{0, 2, 16};  // of white, red and green

// For each cell of 8x8 pixels, the share that each colour covers.
Tensor coverage(OnnxBuilder& net) {
  constexpr std::array<std::array<float, 3>, colours> of_bgr{{{1, 1, 1}, {-1, -1, 1}, {-1, 1, -1}}};
  constexpr std::array<float, colours> threshold{600, 60, 60};
  Tensor shares = net.sigmoid(net.convolve(
      net.focus(), {.channels = colours,
                    .weight = [&](int to, int from, int, int) { return of_bgr[to][from % 3] / 32; },
                    .bias = [&](int to) { return -threshold[to] / 8; }}));
  const auto mean = [](int, int, int dx, int dy) { return dx >= 0 && dy >= 0 ? 0.25F : 0; };
  for (int i = 0; i < 2; ++i) shares = net.convolve(shares, {colours, 3, 2, true, mean});
  return shares;
}

// From inside a rectangle, along the cell's row and column: the offset to its centre, and its width and
// height. Then how much of the cell itself is covered.
Tensor measures(OnnxBuilder& net, const Tensor& shares) {
  const auto weight = [](int to, int, int dx, int dy) -> float {
    if (to == 4) return dx == 0 && dy == 0 ? 1 : 0;
    const auto [along, across] = to % 2 == 0 ? std::pair(dx, dy) : std::pair(dy, dx);
    if (across != 0) return 0;
    if (to >= 2) return 1;
    return along == 0 ? 0 : std::copysign(0.5F, static_cast<float>(along));
  };
  return net.convolve(shares, {.channels = 5, .window = 15, .weight = weight});
}

// The channels after the one hidden layer: each offset's positive and negative part, the cell's coverage, and
// for width and height how far they pass each knot of a logarithm made of straight pieces.
constexpr std::array<float, 9> knots{1, 1.5, 2, 3, 4, 6, 8, 11, 15};
constexpr int pieces = knots.size() - 1;
constexpr int covered = 4;
constexpr int first_piece = 5;

Tensor bend(OnnxBuilder& net, const Tensor& measured) {
  const auto weight = [](int to, int from, int, int) -> float {
    if (to < covered) return from != to / 2 ? 0.F : static_cast<float>(1 - 2 * (to % 2));
    return from == (to == covered ? 4 : 2 + (to - first_piece) / pieces) ? 1 : 0;
  };
  const auto bias = [](int to) { return to < first_piece ? 0 : -knots[(to - first_piece) % pieces]; };
  return net.relu(
      net.convolve(measured, {.channels = first_piece + 2 * pieces, .weight = weight, .bias = bias}));
}

float slope(int piece) {
  return piece < 0 ? 0 : std::log(knots[piece + 1] / knots[piece]) / (knots[piece + 1] - knots[piece]);
}

float box_weight(int to, int from, int /*dx*/, int /*dy*/) {
  if (to < 2) return from / 2 != to ? 0.F : static_cast<float>(1 - 2 * (from % 2));
  const int piece = from - first_piece - (to - 2) * pieces;
  return piece >= 0 && piece < pieces ? slope(piece) - slope(piece - 1) : 0;
}

// A cell that is all covered and near the centre is sure.
float objectness_weight(int /*to*/, int from, int /*dx*/, int /*dy*/) {
  if (from < covered) return -4;
  return from == covered ? 40 : 0;
}

}  // namespace

std::string tiny_model() {
  OnnxBuilder net({192, 192});
  const Tensor shares = coverage(net);
  const Tensor bent = bend(net, measures(net, shares));
  const Tensor box = net.convolve(
      bent, {.channels = 4, .weight = box_weight, .bias = [](int to) { return to < 2 ? 0.5F : 0; }});
  const Tensor objectness = net.sigmoid(
      net.convolve(bent, {.channels = 1, .weight = objectness_weight, .bias = [](int) { return -34.F; }}));
  const Tensor labels = net.sigmoid(net.convolve(
      shares, {.channels = 80,
               .weight = [](int to, int from, int, int) { return coco_label[from] == to ? 10.F : 0; },
               .bias = [](int) { return -6.F; }}));
  return net.finish({net.concat({box, objectness, labels})}).SerializeAsString();
}

std::shared_ptr<const Network> tiny_network() {
  return parse_network(tiny_model(), "tiny.onnx");
}

}  // namespace ocelli::testing

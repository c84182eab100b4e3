#pragma once

#include <string>
#include <vector>

#include "vision/geometry.h"
#include "vision/object_class.h"

namespace ocelli {

enum class Activation { none, silu, sigmoid, leaky_relu };

// One step of a network, and the tensor that it makes. Windows are square and odd, and padded by half.
struct Layer {
  enum class Kind { input, convolution, add, concat, max_pool, upsample };
  // What a concat joins has a multiple of this many channels, so that a GPU can write each part in place.
  static constexpr int channel_group = 8;

  Kind kind = Kind::input;
  std::vector<int> inputs;  // earlier layers
  Size size;
  int channels = 0;

  int window = 1;
  int stride = 1;          // of an upsample, its factor
  bool depthwise = false;  // each channel is convolved alone
  Activation activation = Activation::none;
  float slope = 0;             // of a leaky ReLU, below zero
  std::vector<float> weights;  // by output channel, input channel, row and column
  std::vector<float> bias;
};

// YOLOX starts by dealing each square of 2x2 pixels out to channels. That is done as a look is cut, so the
// input layer has blue, green and red, from 0 to 255, for each of these places in a cell.
struct Focus {
  struct Place {
    int x = 0;
    int y = 0;

    bool operator==(const Place&) const = default;
  };
  static constexpr int max_places = 4;

  int side = 1;  // of a cell
  std::vector<Place> places{{}};
};

// Three layers of one size, which say what each cell of a grid over the input holds.
struct Head {
  int box = 0;  // the centre's offset from the cell, and the logarithms of width and height, all in cells
  int objectness = 0;
  int labels = 0;
};

struct Label {
  std::string name;
  ObjectClass kind = ObjectClass::unknown;
};

// A detector in the form that every device runs. Whatever load_network() returns is consistent.
struct Network {
  std::string name;
  Size input;
  Focus focus;
  std::vector<Layer> layers;  // the first is the input
  std::vector<Head> heads;
  std::vector<Label> labels;
};

}  // namespace ocelli

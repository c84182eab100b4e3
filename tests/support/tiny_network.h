#pragma once

#include <memory>
#include <string>

namespace ocelli {
struct Network;
}

// Link ocelli_test_networks for these.
namespace ocelli::testing {

// An ONNX file in YOLOX's form, with weights set by hand. It finds plain rectangles: a white one is a person,
// a red one a car and a green one a dog. Their sides must be from a twelfth to a half of the look's longer
// side, and two that lie within a third of it in the same rows or columns disturb each other.
std::string tiny_model();

std::shared_ptr<const Network> tiny_network();

}  // namespace ocelli::testing

#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "vision/network/network.h"

namespace ocelli::cuda {

// Where each layer's tensor lies in one block of memory, in numbers for each look. Tensors that are not
// needed at the same time share their place, and most parts of a concat are written straight into it.
struct TensorPlan {
  struct Place {
    std::int64_t start = 0;  // of the whole tensor of which this may be a part
    int first_channel = 0;
    int channels = 0;  // padded
    int pitch = 0;

    bool operator==(const Place&) const = default;
  };

  std::vector<Place> places;  // by layer
  std::int64_t size = 0;
};

// A layer that `needs_packed` reads and writes no part of a wider tensor.
TensorPlan plan_tensors(const Network& network, const std::function<bool(const Layer&)>& needs_packed);

}  // namespace ocelli::cuda

#pragma once

#include <cuda_fp16.h>

#include <cstdint>

#include "vision/geometry.h"

namespace ocelli::cuda {

// A thread moves this many channels at once, in 16 bytes.
inline constexpr int channel_group = 8;

// A batch of feature maps on the device in NHWC order: look after look, row after row, with each pixel's
// channels together. It may be some of the channels of a wider tensor.
struct TensorView {
  __half* data = nullptr;
  Size size;
  int channels = 0;  // a multiple of channel_group, as is the pitch
  int pitch = 0;     // from one pixel to the next, in numbers

  constexpr bool packed() const { return pitch == channels; }
  constexpr __half* pixel(std::int64_t index) const { return data + index * pitch; }
};

}  // namespace ocelli::cuda

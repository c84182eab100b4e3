#pragma once

namespace ocelli::cuda {

// OpenCV's BORDER_REFLECT_101, bouncing as often as a picture smaller than the kernel needs.
__device__ inline int reflect(int index, int size) {
  if (size == 1) return 0;
  while (index < 0 || index >= size) index = index < 0 ? -index : 2 * size - 2 - index;
  return index;
}

}  // namespace ocelli::cuda

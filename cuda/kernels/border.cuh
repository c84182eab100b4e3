#pragma once

#include <cstdint>

namespace ocelli::cuda {

// OpenCV's BORDER_REFLECT_101, bouncing as often as a picture smaller than the kernel needs.
__device__ inline int reflect(int index, int size) {
  if (size == 1) return 0;
  while (index < 0 || index >= size) index = index < 0 ? -index : 2 * size - 2 - index;
  return index;
}

// Rounds to the nearest gray level, ties to even, and saturates.
__device__ inline std::uint32_t to_gray(float value) {
  std::uint32_t gray;
  asm("cvt.rni.u8.f32 %0, %1;" : "=r"(gray) : "f"(value));
  return gray;
}

}  // namespace ocelli::cuda

#pragma once

#include "cuda/kernels/tensor.h"

namespace ocelli::cuda {

inline constexpr int tensor_threads = 256;

// One pixel's group of channels, as it lies in memory.
struct alignas(16) Halves {
  __half2 pairs[channel_group / 2];

  __device__ static Halves at(const __half* place) {
    const uint4 bits = *reinterpret_cast<const uint4*>(place);
    Halves halves;
    memcpy(&halves, &bits, sizeof bits);
    return halves;
  }
  __device__ void store(__half* place) const {
    uint4 bits;
    memcpy(&bits, this, sizeof bits);
    *reinterpret_cast<uint4*>(place) = bits;
  }
};

// The same in single precision, in which all sums are made.
struct Floats {
  float values[channel_group];

  __device__ static Floats of(const Halves& halves) {
    Floats floats;
#pragma unroll
    for (int i = 0; i < channel_group / 2; ++i) {
      floats.values[2 * i] = __low2float(halves.pairs[i]);
      floats.values[2 * i + 1] = __high2float(halves.pairs[i]);
    }
    return floats;
  }
  __device__ static Floats at(const __half* place) { return of(Halves::at(place)); }
  __device__ static Floats at(const float* place) {
    const float4 low = __ldg(reinterpret_cast<const float4*>(place));
    const float4 high = __ldg(reinterpret_cast<const float4*>(place) + 1);
    return {{low.x, low.y, low.z, low.w, high.x, high.y, high.z, high.w}};
  }
  __device__ void store(__half* place) const {
    Halves halves;
#pragma unroll
    for (int i = 0; i < channel_group / 2; ++i)
      halves.pairs[i] = __floats2half2_rn(values[2 * i], values[2 * i + 1]);
    halves.store(place);
  }
  __device__ void add(const Floats& other) {
#pragma unroll
    for (int i = 0; i < channel_group; ++i) values[i] += other.values[i];
  }
};

}  // namespace ocelli::cuda

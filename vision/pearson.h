#pragma once

#include <cmath>
#include <cstdint>

#ifdef __CUDACC__
#define OCELLI_HOST_DEVICE __host__ __device__
#else
#define OCELLI_HOST_DEVICE
#endif

namespace ocelli {

// Of one picture of n pixels.
struct Moments {
  std::int64_t sum = 0;
  std::int64_t spread = 0;  // n * n times the variance; 0 for a flat picture
};

OCELLI_HOST_DEVICE constexpr Moments moments(std::int64_t n, std::int64_t sum, std::int64_t sum_of_squares) {
  return {sum, n * sum_of_squares - sum * sum};
}

// Pearson's correlation: 0 when either picture is flat, exactly 1 for identical ones, never outside [-1, 1].
// The integers are exact, and a product, a root and a quotient are each correctly rounded with nothing to
// fuse, so every device gives the same bits.
OCELLI_HOST_DEVICE inline float pearson(std::int64_t n, Moments a, Moments b, std::int64_t sum_xy) {
  if (a.spread == 0 || b.spread == 0) return 0;
  const auto covariance = static_cast<double>(n * sum_xy - a.sum * b.sum);
  return static_cast<float>(covariance / sqrt(static_cast<double>(a.spread) * static_cast<double>(b.spread)));
}

}  // namespace ocelli

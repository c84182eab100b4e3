// Sobel, direction and non-maximum suppression, equal to cv::Canny's. A thread walks down a strip 16 pixels
// wide with the last three rows in registers; threads share nothing. Arithmetic bounds it, so it runs on
// pairs of half-precision numbers, which hold every integer up to 2,048 exactly. A register pairs pixel i
// with pixel i + 8, so that the neighbours of a pair are simply the registers beside it.

#include <cuda_fp16.h>

#include "cuda/kernels/canny.h"
#include "cuda/kernels/work.cuh"

namespace ocelli::cuda {
namespace {

constexpr int pairs = RidgeTask::thread_pixels / 2;

// All ones in each half for which something holds.
using Mask = std::uint32_t;

__device__ std::uint32_t bits_of(__half2 value) {
  return reinterpret_cast<const std::uint32_t&>(value);
}
__device__ __half2 from_bits(std::uint32_t bits) {
  return reinterpret_cast<const __half2&>(bits);
}
__device__ __half2 both(float value) {
  return __float2half2_rn(value);
}
__device__ __half2 pick(Mask mask, __half2 a, __half2 b) {
  return from_bits((bits_of(a) & mask) | (bits_of(b) & ~mask));
}
__device__ float2 pick(Mask mask, float2 a, float2 b) {
  return {(mask & 1) != 0 ? a.x : b.x, static_cast<int>(mask) < 0 ? a.y : b.y};
}

// |dx| + |dy|: at most 1,530.
struct L1 {
  using Magnitude = __half2;

  static __device__ Magnitude constant(int value) { return both(value); }
  static __device__ Magnitude of(__half2 dx, __half2 dy) { return __habs2(dx) + __habs2(dy); }
  static __device__ Magnitude times(Magnitude a, __half2 b) { return a * b; }
  static __device__ Magnitude less_one(Magnitude a) { return a - both(1); }
  static __device__ Magnitude larger(Magnitude a, Magnitude b) { return __hmax2(a, b); }
  // 1 or 0.
  static __device__ __half2 exceeds(Magnitude a, Magnitude b) { return __hsub2_sat(a, b); }
};

// dx^2 + dy^2: exact in single precision.
struct L2 {
  using Magnitude = float2;

  static __device__ Magnitude constant(int value) { return make_float2(value, value); }
  static __device__ Magnitude of(__half2 dx, __half2 dy) {
    const float2 x = __half22float2(dx), y = __half22float2(dy);
    return {x.x * x.x + y.x * y.x, x.y * x.y + y.y * y.y};
  }
  static __device__ Magnitude times(Magnitude a, __half2 b) {
    return {a.x * __low2float(b), a.y * __high2float(b)};
  }
  static __device__ Magnitude less_one(Magnitude a) { return {a.x - 1, a.y - 1}; }
  static __device__ Magnitude larger(Magnitude a, Magnitude b) { return {fmaxf(a.x, b.x), fmaxf(a.y, b.y)}; }
  static __device__ __half2 exceeds(Magnitude a, Magnitude b) {
    return __floats2half2_rn(__saturatef(a.x - b.x), __saturatef(a.y - b.y));
  }
};

// Pixels -4 to 19 of a strip's row.
struct Bytes {
  std::uint32_t words[6];
};

// Pixels -2 to 17: register j pairs pixel j - 2 with pixel j + 6.
struct Pixels {
  __half2 at[pairs + 4];
};

template <typename Norm>
struct Gradients {
  typename Norm::Magnitude magnitude[pairs + 2];  // pixels -1 to 16; zero outside the picture
  Mask on_axis[pairs];                            // within 22.5 degrees of horizontal or vertical
  Mask first_kind[pairs];                         // horizontal if on an axis, else down to the right
};

// Reads a strip's rows, repeating the picture's border pixels outwards.
class Strip {
 public:
  __device__ Strip(const Luma& luma, int x)
      : start_(luma.data + x),
        pitch_bytes_(luma.pitch_bytes()),
        last_row_(luma.size.height - 1),
        leftmost_(x == 0),
        inside_(luma.size.width - x) {}

  __device__ Bytes load(int y) const {
    const std::uint8_t* row = start_ + min(max(y, 0), last_row_) * pitch_bytes_;
    const auto* words = reinterpret_cast<const std::uint32_t*>(row);
    const uint4 middle = __ldg(reinterpret_cast<const uint4*>(row));
    return {{leftmost_ ? 0 : __ldg(words - 1), middle.x, middle.y, middle.z, middle.w,
             inside_ > RidgeTask::thread_pixels ? __ldg(words + 4) : 0}};
  }

  __device__ Pixels unpack(Bytes bytes) const {
    auto& words = bytes.words;
    if (leftmost_) words[0] = words[1] << 24;
    if (rightmost()) {
      // Only the first pixel past the edge matters: it takes the byte before it.
      const int byte = inside_ % 4;
      const std::uint32_t selector = 0x7654 - (1 << (4 * byte));
#pragma unroll
      for (int i = 1; i < 6; ++i) {
        if (inside_ / 4 == i - 1) words[i] = __byte_perm(words[i - 1], words[i], selector);
      }
    }
    Pixels pixels;
#pragma unroll
    for (int j = 0; j < pairs + 4; j += 2) {
      const int word = (j + 2) / 4;
      const std::uint32_t four = __byte_perm(words[word], words[word + 2], j % 4 == 0 ? 0x7632 : 0x5410);
      // A byte under 0x64 is the half-precision number 1,024 plus that byte.
      pixels.at[j] = from_bits(__byte_perm(four, 0x64, 0x4240)) - both(1024);
      pixels.at[j + 1] = from_bits(__byte_perm(four, 0x64, 0x4341)) - both(1024);
    }
    return pixels;
  }

  template <typename Norm>
  __device__ void clear_outside(int y, Gradients<Norm>& row) const {
    if (leftmost_) row.magnitude[0] = Norm::times(row.magnitude[0], __floats2half2_rn(0, 1));
    const bool outside = y < 0 || y > last_row_;
    if (!rightmost() && !outside) return;
    const __half2 inside = outside ? both(-1) : __floats2half2_rn(inside_, inside_ - pairs);
#pragma unroll
    for (int j = 0; j < pairs + 2; ++j) {
      row.magnitude[j] = Norm::times(row.magnitude[j], __hsub2_sat(inside, both(j - 1)));
    }
  }

 private:
  __device__ bool rightmost() const { return inside_ <= RidgeTask::thread_pixels + 1; }

  const std::uint8_t* start_;
  int pitch_bytes_;
  int last_row_;
  bool leftmost_;
  int inside_;  // pixels from the strip's first to the picture's edge
};

// OpenCV compares the slope with 13573 / 32768, its tan(22.5). For the gradients that 8-bit pictures have,
// that is the same as comparing ||dx| - |dy|| / (|dx| + |dy|) with it. Half precision holds the constant as
// 53/128 + 5/32768, and the first multiply-add is exact whenever the second could change its sign.
__device__ void classify(__half2 dx, __half2 dy, Mask& on_axis, Mask& first_kind) {
  const __half2 sum = L1::of(dx, dy);
  const __half2 lead = __habs2(dx) - __habs2(dy);
  const __half2 excess = __hfma2(sum, both(-5.0f / 32768), __hfma2(sum, both(-53.0f / 128), __habs2(lead)));
  on_axis = __hgt2_mask(excess, both(0));
  first_kind = __hgt2_mask(pick(on_axis, lead, dx * dy), both(0));
}

template <typename Norm>
__device__ Gradients<Norm> sobel(const Pixels& above, const Pixels& middle, const Pixels& below) {
  Pixels smooth, slope;
#pragma unroll
  for (int j = 0; j < pairs + 4; ++j) {
    smooth.at[j] = __hfma2(middle.at[j], both(2), above.at[j] + below.at[j]);
    slope.at[j] = below.at[j] - above.at[j];
  }
  Gradients<Norm> row;
#pragma unroll
  for (int j = 0; j < pairs + 2; ++j) {
    const __half2 dx = smooth.at[j + 2] - smooth.at[j];
    const __half2 dy = __hfma2(slope.at[j + 1], both(2), slope.at[j] + slope.at[j + 2]);
    row.magnitude[j] = Norm::of(dx, dy);
    if (j >= 1 && j <= pairs) classify(dx, dy, row.on_axis[j - 1], row.first_kind[j - 1]);
  }
  return row;
}

// Returns the weak bits in the low half, and the strong bits in the high half.
template <typename Norm>
__device__ std::uint32_t suppress(const Gradients<Norm>& above, const Gradients<Norm>& row,
                                  const Gradients<Norm>& below, typename Norm::Magnitude low,
                                  typename Norm::Magnitude high) {
  // Adding to 1,024 gathers the bits in the low byte of each half.
  __half2 weak = both(1024), over_high = both(1024);
#pragma unroll
  for (int i = 0; i < pairs; ++i) {
    const Mask axis = row.on_axis[i], first = row.first_kind[i];
    const auto before = pick(axis, pick(first, row.magnitude[i], above.magnitude[i + 1]),
                             pick(first, above.magnitude[i], above.magnitude[i + 2]));
    // On an axis, a tie with the following pixel still wins.
    const auto after = pick(axis, Norm::less_one(pick(first, row.magnitude[i + 2], below.magnitude[i + 1])),
                            pick(first, below.magnitude[i + 2], below.magnitude[i]));
    const auto own = row.magnitude[i + 1];
    weak = __hfma2(Norm::exceeds(own, Norm::larger(Norm::larger(before, after), low)), both(1 << i), weak);
    over_high = __hfma2(Norm::exceeds(own, high), both(1 << i), over_high);
  }
  return __byte_perm(bits_of(weak), bits_of(weak) & bits_of(over_high), 0x6420);
}

// A row of pixels, and the gradients of the row above it.
template <typename Norm>
struct Line {
  Pixels pixels{};
  Gradients<Norm> gradients{};
};

template <typename Norm, int Blocks>
__global__ void __launch_bounds__(block_threads, Blocks) ridge_kernel(Work<RidgeTask> work) {
  if (warp_unit() >= work.units) return;
  const Place place = locate(work, warp_unit());
  const RidgeTask task = work.tasks[place.task];
  const int index = place.unit * warp_size + lane();
  const int columns = task.threads_per_row();
  const int column = index % columns;
  const int top = index / columns * task.strip_rows();
  const int bottom = min(top + task.strip_rows(), task.luma.size.height);
  if (top >= bottom) return;

  const auto store = [&](int y, std::uint32_t bits) {
    reinterpret_cast<std::uint16_t*>(task.weak)[y * columns + column] = bits;
    reinterpret_cast<std::uint16_t*>(task.strong)[y * columns + column] = bits >> 16;
  };
  const int x = column * RidgeTask::thread_pixels;
  if (x >= task.luma.size.width) {
    for (int y = top; y < bottom; ++y) store(y, 0);
    return;
  }

  const Strip strip(task.luma, x);
  const auto low = Norm::constant(task.low), high = Norm::constant(task.high);
  Line<Norm> a{strip.unpack(strip.load(top - 2))}, b{strip.unpack(strip.load(top - 1))}, c;
  Bytes next = strip.load(top);
  int y = top - 1;
  // Row y's gradient completes row y - 1.
  const auto advance = [&](const Line<Norm>& oldest, const Line<Norm>& middle, Line<Norm>& newest) {
    newest.pixels = strip.unpack(next);
    next = strip.load(y + 2);
    newest.gradients = sobel<Norm>(oldest.pixels, middle.pixels, newest.pixels);
    strip.clear_outside(y, newest.gradients);
    if (y > top) store(y - 1, suppress(oldest.gradients, middle.gradients, newest.gradients, low, high));
    return ++y <= bottom;
  };
  // Three rows a turn let the registers rotate without being moved.
  while (advance(a, b, c) && advance(b, c, a) && advance(c, a, b)) continue;
}

}  // namespace

void find_ridges_l1(const Work<RidgeTask>& work, cudaStream_t stream) {
  launch_warps(ridge_kernel<L1, 4>, work, stream);
}

void find_ridges_l2(const Work<RidgeTask>& work, cudaStream_t stream) {
  launch_warps(ridge_kernel<L2, 3>, work, stream);
}

}  // namespace ocelli::cuda

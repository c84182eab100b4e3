#include "cuda/batch/fft_filter.h"

#include <cufft.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "cuda/kernels/fft_tiles.h"
#include "cuda/runtime/memory.h"
#include "cuda/runtime/shared_library.h"
#include "vision/error.h"

namespace ocelli::cuda {
namespace {

struct Cufft {
  SharedLibrary library{fmt::format("libcufft.so.{}", CUFFT_VER_MAJOR),
                        "a large filter kernel that is not separable needs cuFFT from the CUDA toolkit"};
  decltype(&cufftPlanMany) plan_many = library.find<decltype(cufftPlanMany)>("cufftPlanMany");
  decltype(&cufftSetStream) set_stream = library.find<decltype(cufftSetStream)>("cufftSetStream");
  decltype(&cufftExecC2C) execute = library.find<decltype(cufftExecC2C)>("cufftExecC2C");
  decltype(&cufftDestroy) destroy = library.find<decltype(cufftDestroy)>("cufftDestroy");
};

const Cufft& cufft() {
  static const Cufft loaded;
  return loaded;
}

void check_fft(cufftResult status) {
  if (status == CUFFT_SUCCESS) return;
  if (status == CUFFT_ALLOC_FAILED) throw Error(ErrorCode::resource_exhausted, "out of GPU memory for cuFFT");
  throw Error(ErrorCode::device_failed, fmt::format("cuFFT failed with status {}", static_cast<int>(status)));
}

// Transforms a fixed number of sheets in place.
class Plan {
 public:
  Plan(int sheets, cudaStream_t stream) : sheets_(sheets) {
    std::array sides{FftSheets::side, FftSheets::side};
    check_fft(cufft().plan_many(&handle_, 2, sides.data(), nullptr, 1, 0, nullptr, 1, 0, CUFFT_C2C, sheets));
    count_allocation();
    check_fft(cufft().set_stream(handle_, stream));
  }
  ~Plan() { destroy_(handle_); }
  Plan(const Plan&) = delete;
  Plan& operator=(const Plan&) = delete;

  int sheets() const { return sheets_; }
  int tiles() const { return 2 * (sheets_ - 1); }
  void run(float2* data, int direction) const { check_fft(cufft().execute(handle_, data, data, direction)); }

 private:
  decltype(&cufftDestroy) destroy_ = cufft().destroy;
  int sheets_;
  cufftHandle handle_ = 0;
};

}  // namespace

class FftFilter::Impl {
 public:
  explicit Impl(cudaStream_t stream)
      : stream_(stream),
        plans_{{{2, stream}, {8, stream}, {24, stream}, {32, stream}}},
        sheets_(Size{FftSheets::side, FftSheets::side}.pixels() * plans_.back().sheets()) {}

  void filter(const FilterTask& task) const {
    const int tiles = static_cast<int>(FftSheets::grid(task).pixels());
    for (int first = 0; first < tiles;) {
      const Plan& plan = *std::find_if(plans_.begin(), plans_.end() - 1,
                                       [&](const Plan& each) { return each.tiles() >= tiles - first; });
      const FftSheets sheets{sheets_.data(), plan.sheets(), first};
      gather_tiles(task, sheets, stream_);
      plan.run(sheets.data, CUFFT_FORWARD);
      multiply_spectra(sheets, stream_);
      plan.run(sheets.data, CUFFT_INVERSE);
      scatter_tiles(task, sheets, stream_);
      first += plan.tiles();
    }
  }

 private:
  cudaStream_t stream_;
  std::array<Plan, 4>
      plans_;  // the largest is 16 MiB, which stays in the cache and takes a 1080p frame whole
  DeviceBuffer<float2> sheets_;
};

FftFilter::FftFilter(cudaStream_t stream) : impl_(std::make_unique<Impl>(stream)) {}

FftFilter::~FftFilter() = default;

void FftFilter::filter(const FilterTask& task) const {
  impl_->filter(task);
}

}  // namespace ocelli::cuda

#include "cuda/batch/fft_filter.h"

#include <cufft.h>
#include <fmt/core.h>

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

}  // namespace

class FftFilter::Impl {
 public:
  explicit Impl(cudaStream_t stream)
      : stream_(stream), sheets_(Size{FftSheets::side, FftSheets::side}.pixels() * FftSheets::capacity) {
    std::array sides{FftSheets::side, FftSheets::side};
    check_fft(api_.plan_many(&plan_, 2, sides.data(), nullptr, 1, 0, nullptr, 1, 0, CUFFT_C2C,
                             FftSheets::capacity));
    check_fft(api_.set_stream(plan_, stream));
  }
  ~Impl() { api_.destroy(plan_); }
  Impl(const Impl&) = delete;
  Impl& operator=(const Impl&) = delete;

  void filter(std::span<const FilterTask> tasks) const {
    FftSheets group{sheets_.data()};
    int members = 0;
    for (const FilterTask& task : tasks) {
      const auto tiles = static_cast<int>(FftSheets::grid(task).pixels());
      for (int tile = 0; tile < tiles; ++members) {
        if (group.count + 2 > FftSheets::capacity) {
          convolve(group);
          group.count = members = 0;
        }
        const int kernel_sheet = group.count;
        group.tasks[members] = task;
        group.sheets[group.count++] = {members, kernel_sheet};
        for (; tile < tiles && group.count < FftSheets::capacity; tile += 2) {
          group.sheets[group.count++] = {members, kernel_sheet, tile};
        }
      }
    }
    if (group.count > 0) convolve(group);
  }

 private:
  void convolve(const FftSheets& group) const {
    gather_tiles(group, stream_);
    check_fft(api_.execute(plan_, group.data, group.data, CUFFT_FORWARD));
    multiply_spectra(group, stream_);
    check_fft(api_.execute(plan_, group.data, group.data, CUFFT_INVERSE));
    scatter_tiles(group, stream_);
  }

  const Cufft& api_ = cufft();
  cudaStream_t stream_;
  DeviceBuffer<float2> sheets_;
  cufftHandle plan_ = 0;
};

FftFilter::FftFilter(cudaStream_t stream) : impl_(std::make_unique<Impl>(stream)) {}

FftFilter::~FftFilter() = default;

void FftFilter::filter(std::span<const FilterTask> tasks) const {
  impl_->filter(tasks);
}

}  // namespace ocelli::cuda

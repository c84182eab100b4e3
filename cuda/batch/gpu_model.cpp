#include "cuda/batch/gpu_model.h"

#include "cuda/kernels/adaptive.h"
#include "cuda/kernels/mog2.h"

namespace ocelli::cuda {
namespace {

// Room for any kernel, taken with the state, so that a batch never runs out of memory.
constexpr std::size_t max_weights = std::size_t{64} * (FilterSettings::max_side + 2 * FilterShape::wide_rows);

}  // namespace

GpuModel::GpuModel(const ModelShape& shape, const MemoryPool& pool, const Stream& compute,
                   int fft_from_weights)
    : Model(shape),
      compute_(compute),
      fft_from_weights_(fft_from_weights),
      memory_(pool.take<float>(bytes(shape) / sizeof(float), compute.get())) {}

std::size_t GpuModel::bytes(const ModelShape& shape) {
  const Luma luma{.size = shape.analysis()};
  const std::size_t state = shape.background == BackgroundModel::mog2
                                ? Mog2Task{.luma = luma}.state_bytes()
                                : AdaptiveTask{.luma = luma}.state_bytes();
  return max_weights * sizeof(float) + state;
}

void* GpuModel::state() const {
  return memory_.get() + max_weights;
}

FilterTask GpuModel::filter_task(const FilterSettings& settings) {
  if (settings != filter_) {
    const FilterLayout layout = lay_out(filter_kernel(settings), fft_from_weights_);
    // A copy from pageable memory has left it when the call returns.
    compute_.copy(memory_.get(), layout.weights.data(), layout.weights.size() * sizeof(float));
    filter_shape_ = layout.shape;
    filter_ = settings;
  }
  return {.weights = memory_.get(), .shape = filter_shape_};
}

}  // namespace ocelli::cuda

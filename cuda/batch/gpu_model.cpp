#include "cuda/batch/gpu_model.h"

#include "cuda/kernels/adaptive.h"
#include "cuda/kernels/mog2.h"
#include "cuda/kernels/robust.h"

namespace ocelli::cuda {
namespace {

// Room for any kernel, taken with the state, so that a batch never runs out of memory.
constexpr std::size_t max_weights = std::size_t{64} * (FilterSettings::max_side + 2 * FilterShape::wide_rows);

// Of the weights and the ignored pixels.
std::size_t words_before_limits(const ModelShape& shape) {
  return max_weights + Luma{.size = shape.analysis()}.words();
}

// The state starts on a cache line.
std::size_t words_before_state(const ModelShape& shape) {
  const std::size_t cells =
      shape.background == BackgroundModel::robust ? robust::Grid::of(shape.analysis()).cells.pixels() : 0;
  return round_up<std::size_t>(words_before_limits(shape) + cells * sizeof(robust::Limits) / sizeof(float),
                               128 / sizeof(float));
}

std::size_t state_bytes(const ModelShape& shape) {
  const Luma luma{.size = shape.analysis()};
  switch (shape.background) {
    case BackgroundModel::adaptive:
      return AdaptiveTask{.luma = luma}.state_bytes();
    case BackgroundModel::mog2:
      return Mog2Task{.luma = luma}.state_bytes();
    case BackgroundModel::robust:
      break;
  }
  return RobustTask::memory_bytes(luma.size);
}

}  // namespace

GpuModel::GpuModel(const ModelShape& shape, const MemoryPool& pool, const Stream& compute,
                   int fft_from_weights)
    : Model(shape),
      compute_(compute),
      fft_from_weights_(fft_from_weights),
      memory_(pool.take<float>(bytes(shape) / sizeof(float), compute.get())) {}

std::size_t GpuModel::bytes(const ModelShape& shape) {
  return words_before_state(shape) * sizeof(float) + state_bytes(shape);
}

void* GpuModel::state() const {
  return memory_.get() + words_before_state(shape());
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

const std::uint32_t* GpuModel::ignored(const AnalysisSettings& settings) {
  auto* plane = reinterpret_cast<std::uint32_t*>(memory_.get() + max_weights);
  const bool changed = ignored_.update(settings, shape().analysis());
  const std::span words = ignored_.plane().words();
  if (words.empty()) return nullptr;
  if (changed) compute_.copy(plane, words.data(), words.size_bytes());
  return plane;
}

const robust::Limits* GpuModel::cell_limits(const AnalysisSettings& settings) {
  auto* limits = reinterpret_cast<robust::Limits*>(memory_.get() + words_before_limits(shape()));
  const bool changed = zone_limits_.update(settings, shape().analysis());
  const std::span cells = zone_limits_.cells();
  if (cells.empty()) return nullptr;
  if (changed) compute_.copy(limits, cells.data(), cells.size_bytes());
  return limits;
}

}  // namespace ocelli::cuda

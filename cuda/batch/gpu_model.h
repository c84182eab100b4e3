#pragma once

#include "cuda/kernels/filter.h"
#include "cuda/runtime/memory.h"
#include "cuda/runtime/stream.h"
#include "vision/areas.h"
#include "vision/model.h"
#include "vision/robust/zone_limits.h"

namespace ocelli::cuda {

// A camera's memory on the GPU, taken and given back in the order of the compute stream.
class GpuModel : public Model {
 public:
  GpuModel(const ModelShape& shape, const MemoryPool& pool, const Stream& compute, int fft_from_weights);

  static std::size_t bytes(const ModelShape& shape);

  void* state() const;
  // A task with its shape and weights filled in. They are uploaded when the settings differ from the last.
  FilterTask filter_task(const FilterSettings& settings);
  // The bit plane of the ignored pixels, uploaded likewise; null without areas.
  const std::uint32_t* ignored(const AnalysisSettings& settings);
  // The robust model's limits for each cell, uploaded likewise; null unless a zone has a sensitivity.
  const robust::Limits* cell_limits(const AnalysisSettings& settings);

 private:
  const Stream& compute_;
  int fft_from_weights_;
  Pooled<float> memory_;  // the filter's weights, the ignored pixels, the cells' limits, then the state
  FilterSettings filter_;
  FilterShape filter_shape_;
  IgnoredPixels ignored_;
  robust::ZoneLimits zone_limits_;
};

}  // namespace ocelli::cuda

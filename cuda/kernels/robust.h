#pragma once

#include <cuda_runtime_api.h>

#include "cuda/kernels/work.h"
#include "vision/robust/layout.h"
#include "vision/robust/step.h"

namespace ocelli::cuda {

struct RobustTask {
  static constexpr int thread_sites = 4;  // side by side; a byte of each of two rows of the mask

  FrameView frame;
  robust::Grid grid;
  robust::State state;
  robust::Scratch scratch;
  std::uint32_t* mask = nullptr;  // every word is written
  robust::Step step;

  // Scratch lies with the state, where it has room whatever sizes share a batch.
  static constexpr std::size_t memory_bytes(Size size) {
    const auto grid = robust::Grid::of(size);
    return robust::bytes_of<robust::State>(grid) + robust::bytes_of<robust::Scratch>(grid);
  }
  // `memory` has memory_bytes(), in any condition before the first frame.
  static RobustTask of(FrameView frame, void* memory, std::uint32_t* mask, const robust::Step& step) {
    const auto grid = robust::Grid::of(frame.layout.size);
    auto* state = static_cast<std::byte*>(memory);
    std::byte* scratch = state + robust::bytes_of<robust::State>(grid);
    return {
        frame, grid, robust::carve<robust::State>(grid, state), robust::carve<robust::Scratch>(grid, scratch),
        mask,  step};
  }

  constexpr int threads_per_row() const { return BitPlane::words_per_row(grid.picture.width) * 4; }
  constexpr int units() const { return ceil_div(threads_per_row() * grid.sites.height, warp_size); }
};

void update_robust(const Work<RobustTask>& work, cudaStream_t stream);

// Its first stage: writes each State::plan.
void plan_robust(const Work<RobustTask>& work, cudaStream_t stream);

}  // namespace ocelli::cuda

// The stages of vision/reference/robust.cpp, a launch each. A thread takes four sites, or in one stage a
// cell. Memory bounds sampling and learning, and arithmetic judging and deciding: 35 bytes a pixel in all.
// Each kernel asks for the most blocks a multiprocessor that do not slow it with spilled registers.

#include "cuda/kernels/robust_window.cuh"
#include "vision/robust/decide.h"
#include "vision/robust/learn.h"

namespace ocelli::cuda {
namespace {

using namespace robust;

constexpr int thread_pixels = 2 * Window::sites;
constexpr int cell_blocks = 16;  // for each frame

// Exact, with no branch. The added half keeps the true quotient more than 2^-22 of itself from any whole
// number, and the reciprocal and the product together are off by at most three quarters of that.
struct QuickDivide {
  // The rules that call it count as host functions.
  __host__ __device__ int operator()(int dividend, int divisor) const {
    float reciprocal = 0;
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(reciprocal) : "f"(static_cast<float>(divisor)));
    return static_cast<int>((static_cast<float>(dividend) + 0.5f) * reciprocal);
  }
};

// Of a steady camera, and away from the border, the frame's pixels come in three loads.
__device__ __forceinline__ bool sample_steady(const Spot& spot, const Plan& plan, const Scratch& scratch) {
  const FrameView frame = spot.task->frame;
  const int left = 2 * spot.x;
  const int top = 2 * spot.y;
  if (plan.shift.x != 0 || plan.shift.y != 0 || left + thread_pixels > frame.layout.size.width ||
      top + 2 > frame.layout.size.height) {
    return false;
  }
  const auto load = [&](int row) {
    return *reinterpret_cast<const std::uint64_t*>(frame.data + row * frame.layout.pitch_bytes() + left);
  };
  const std::uint64_t upper = load(top);
  const std::uint64_t lower = load(top + 1);
  constexpr std::uint64_t gray = 0x0101010101010101U * neutral_chroma;
  const std::uint64_t chroma =
      frame.layout.format == PixelFormat::nv12 ? load(frame.layout.size.height + spot.y) : gray;
#pragma unroll
  for (int k = 0; k < Window::sites; ++k) {
    const auto at = [k](std::uint64_t bytes, int i) {
      return static_cast<int>(bytes >> (16 * k + 8 * i) & 255);
    };
    keep_sample(scratch, Window::index(k),
                {{at(upper, 0), at(upper, 1), at(lower, 0), at(lower, 1)}, at(chroma, 0), at(chroma, 1)});
  }
  return true;
}

// Once in a camera's life, so site by site. Those past the width go through the rules too, so they start
// valid.
__device__ void start_model(const Spot& spot) {
  const RobustTask& task = *spot.task;
  for (int x = spot.x; x < spot.x + Window::sites; ++x) {
    first_sight(task.state, spot.grid.index(x, spot.y), read_site(task.frame, {}, x, spot.y));
  }
}

__global__ void __launch_bounds__(block_threads, 6) sample_kernel(Work<RobustTask> work) {
  const Spot spot(work);
  if (!spot.inside()) return;
  const RobustTask& task = *spot.task;
  if (spot.x % cell_side == 0 && spot.y % cell_side == 0) {
    task.scratch.sums[spot.cell()] = {};
    if (task.step.first) task.state.ghost[spot.cell()] = 0;
  }
  if (task.step.first) return start_model(spot);

  const Plan& plan = *task.state.plan;
  Window window;
  const auto [state, scratch] = window.load(spot);
  if (!sample_steady(spot, plan, scratch)) {
#pragma unroll
    for (int k = 0; k < Window::sites; ++k) {
      const int x = min(spot.x + k, spot.grid.sites.width - 1);
      keep_sample(scratch, Window::index(k), sample_site(task.frame, task.state, plan, spot.grid, x, spot.y));
    }
  }
#pragma unroll
  for (int k = 0; k < Window::sites; ++k) predict_site(state, scratch, plan, Window::index(k));
  window.store(Made::sample);
}

__global__ void __launch_bounds__(block_threads, 5) judge_kernel(Work<RobustTask> work) {
  const Spot spot(work);
  if (!spot.inside() || spot.task->step.first) return;
  Window window;
  const auto [state, scratch] = window.load(spot);
  const Step& step = spot.task->step;
  const Limits& limits = step.limits_in(spot.cell());
  EdgeSums sums{};
#pragma unroll
  for (int k = 0; k < Window::sites; ++k) {
    judge_site(state, scratch, step, limits, *state.plan, Window::site(k), QuickDivide{});
    if (k < spot.left_in_row()) sums += edge_sums(state, scratch, Window::site(k));
  }
  window.store(Made::judgement);

  // Where nothing has changed, all four are zero.
  const auto add = [](int& total, int part) {
    if (part != 0) atomicAdd(&total, part);
  };
  static_assert(sizeof(EdgeSums) == 4 * sizeof(int));
  EdgeSums& cell = scratch.sums[spot.cell()];
  add(cell.energy, sums.energy);
  add(cell.agreement, sums.agreement);
  add(cell.seen, sums.seen);
  add(cell.remembered, sums.remembered);
}

__global__ void __launch_bounds__(block_threads) cell_kernel(const RobustTask* tasks) {
  const RobustTask& task = tasks[blockIdx.x];
  if (task.step.first) return;
  const Size cells = task.grid.cells;
  for (int i = blockIdx.y * block_threads + threadIdx.x; i < cells.pixels(); i += gridDim.y * block_threads) {
    rule_cell(task.state, task.scratch, task.step, task.grid, i % cells.width, i / cells.width);
  }
}

__global__ void __launch_bounds__(block_threads, 8) decide_kernel(Work<RobustTask> work) {
  const Spot spot(work);
  if (!spot.inside() || spot.task->step.first) return;
  Window window;
  const auto [state, scratch] = window.load(spot);
  const CellRuling ruling = scratch.rulings[spot.cell()];
#pragma unroll
  for (int k = 0; k < Window::sites; ++k) {
    decide_site(state, scratch, Window::site(k), ruling.discount, QuickDivide{});
  }
  if (!ruling.palette.empty()) {
#pragma unroll
    for (int k = 0; k < Window::sites; ++k) revise_site(state, scratch, Window::index(k), ruling.palette);
  }
  window.store(Made::verdict);
}

// The bits of eight pixels in a row of the frame.
__device__ __forceinline__ unsigned mask_byte(const State& state, const Grid& grid, Shift shift, int x,
                                              int y) {
  unsigned bits = 0;
#pragma unroll
  for (int i = 0; i < thread_pixels; ++i) bits |= unsigned{is_foreground(state, grid, shift, x + i, y)} << i;
  return bits;
}

// Returns the thread's part of the mask: a byte of its upper row, then one of its lower.
__device__ __forceinline__ unsigned learn(const Spot& spot) {
  const RobustTask& task = *spot.task;
  const Plan& plan = *task.state.plan;
  Window window;
  const auto [state, scratch] = window.load(spot);
  const CellRuling ruling = scratch.rulings[spot.cell()];
#pragma unroll
  for (int k = 0; k < Window::sites; ++k) {
    learn_site(state, scratch, task.step, plan, Window::site(k), ruling.patience);
  }
  const Shift shift = plan.shift;
  window.store(Made::learned);

  const auto both_rows = [](const State& of, const Grid& grid, Shift by, int x, int y) {
    return mask_byte(of, grid, by, 2 * x, 2 * y) | mask_byte(of, grid, by, 2 * x, 2 * y + 1) << 8;
  };
  if (shift.x != 0 || shift.y != 0) return both_rows(task.state, spot.grid, shift, spot.x, spot.y);
  constexpr Grid of_window{.picture = {2 * Window::pitch, 2 * Window::rows}, .pitch = Window::pitch};
  return both_rows(state, of_window, {}, Window::sites, reach);
}

__global__ void __launch_bounds__(block_threads, 4) learn_kernel(Work<RobustTask> work) {
  const Spot spot(work);
  if (!spot.in_rows()) return;
  const RobustTask& task = *spot.task;
  const unsigned bits = spot.inside() && !task.step.first ? learn(spot) : 0;

  const Size size = spot.grid.picture;
  const unsigned in_picture = (1U << within(size.width - 2 * spot.x, 0, thread_pixels)) - 1;
  const int row_bytes = task.threads_per_row();
  auto* upper = reinterpret_cast<std::uint8_t*>(task.mask) + 2 * spot.y * row_bytes + spot.x / Window::sites;
  upper[0] = bits & in_picture;
  if (2 * spot.y + 1 < size.height) upper[row_bytes] = bits >> 8 & in_picture;
}

}  // namespace

void update_robust(const Work<RobustTask>& work, cudaStream_t stream) {
  if (work.count == 0) return;
  plan_robust(work, stream);
  launch_warps(sample_kernel, work, stream);
  launch_warps(judge_kernel, work, stream);
  cell_kernel<<<dim3(work.count, cell_blocks), block_threads, 0, stream>>>(work.tasks);
  check_launch();
  launch_warps(decide_kernel, work, stream);
  launch_warps(learn_kernel, work, stream);
}

}  // namespace ocelli::cuda

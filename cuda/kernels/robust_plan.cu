// A block plans one frame. Each thread tries one shift against every probe, or four if the camera shakes,
// and then the block tallies the probes at the best one. The latency of scattered reads bounds it, and does
// not depend on the frame's size.

#include <climits>

#include "cuda/kernels/robust.h"
#include "cuda/kernels/work.cuh"
#include "vision/robust/plan.h"

namespace ocelli::cuda {
namespace {

using namespace robust;

constexpr int plan_threads = shift_count / 4;

struct Search {
  Probe guides[probe_count];
  int guide_count;
  int least_rank;
  int unshifted_misfits;
};

// The search has ended before the tally starts.
union Shared {
  Search search;
  Tally tally;
};

__device__ Shift find_shift(const RobustTask& task, Search& search) {
  if (threadIdx.x == 0) {
    search.guide_count = 0;
    search.least_rank = INT_MAX;
  }
  __syncthreads();
  for (int number = threadIdx.x; number < probe_count; number += plan_threads) {
    const Probe probe = probe_at(task.state, task.grid, number);
    if (probe.guides_shift()) search.guides[atomicAdd(&search.guide_count, 1)] = probe;
  }
  __syncthreads();

  const FrameView frame = task.frame;
  const int guides = search.guide_count;
  const int range = shift_range(*task.state.plan);
  for (int number = threadIdx.x; number < 4 * range * range; number += plan_threads) {
    const Shift shift{number % (2 * range) - range, number / (2 * range) - range};
    int misfits = 0;
#pragma unroll 4
    for (int i = 0; i < guides; ++i) {
      const Probe& probe = search.guides[i];
      misfits += misfit(probe.contrast, frame_contrast(frame, probe, shift));
    }
    atomicMin(&search.least_rank, shift_rank(shift, misfits, guides));
    if (candidate_of(shift) == unshifted_candidate) search.unshifted_misfits = misfits;
  }
  __syncthreads();
  return choose_shift(search.least_rank, search.unshifted_misfits, guides);
}

__global__ void __launch_bounds__(plan_threads) plan_kernel(const RobustTask* tasks) {
  __shared__ Shared shared;
  __shared__ Medians medians;
  const RobustTask& task = tasks[blockIdx.x];
  if (task.step.first) {
    if (threadIdx.x == 0) *task.state.plan = {};
    return;
  }
  const Shift shift = find_shift(task, shared.search);
  __syncthreads();

  Tally& tally = shared.tally;
  for (unsigned i = threadIdx.x; i < sizeof(Tally) / sizeof(int); i += plan_threads) {
    reinterpret_cast<int*>(&tally)[i] = 0;
  }
  __syncthreads();
  for (int number = threadIdx.x; number < probe_count; number += plan_threads) {
    tally_probe(task.frame, task.state, task.grid, probe_at(task.state, task.grid, number), shift, tally,
                [](int& count) { atomicAdd(&count, 1); });
  }
  __syncthreads();
  if (threadIdx.x < histogram_count) {
    medians[threadIdx.x] = median_of(tally.histograms[threadIdx.x], tally.totals[threadIdx.x]);
  }
  __syncthreads();
  if (threadIdx.x == 0) *task.state.plan = make_plan(*task.state.plan, task.step, shift, tally, medians);
}

}  // namespace

void plan_robust(const Work<RobustTask>& work, cudaStream_t stream) {
  plan_kernel<<<work.count, plan_threads, 0, stream>>>(work.tasks);
  check_launch();
}

}  // namespace ocelli::cuda

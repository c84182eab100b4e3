// A thread clears one word of a mask. Only cameras that have areas take part, and the launch bounds it.

#include "cuda/kernels/ignore.h"
#include "cuda/kernels/work.cuh"

namespace ocelli::cuda {
namespace {

__global__ void __launch_bounds__(block_threads) ignore_kernel(Work<IgnoreTask> work) {
  if (warp_unit() >= work.units) return;
  const Place place = locate(work, warp_unit());
  const IgnoreTask task = work.tasks[place.task];
  const int word = place.unit * warp_size + lane();
  if (word < task.words) task.mask[word] &= ~__ldg(task.ignored + word);
}

}  // namespace

void clear_ignored(const Work<IgnoreTask>& work, cudaStream_t stream) {
  launch_warps(ignore_kernel, work, stream);
}

}  // namespace ocelli::cuda

// Four threads take turns over a cell's rows, four pixels an operation, and a warp writes eight cells in one
// piece. Neighbouring cells share cache lines, so the cache bounds it.

#include <bit>

#include "cuda/kernels/block_stats.h"
#include "cuda/kernels/work.cuh"

namespace ocelli::cuda {
namespace {

static_assert(BlockStats::cell_count * BlockStatsTask::cell_threads % warp_size == 0, "no lane is left over");

// The bits from `begin` up to `end`. Either may lie outside the word.
__device__ std::uint32_t bits_between(int begin, int end) {
  const auto below = [](int bit) { return bit >= 32 ? ~0U : (1U << max(bit, 0)) - 1; };
  return below(end) & ~below(begin);
}

__device__ void add_luma(const Luma& luma, int y, int begin, int end, block_stats::Sums& sums) {
  const auto* row = reinterpret_cast<const std::uint32_t*>(luma.row(y));
  const auto* below = reinterpret_cast<const std::uint32_t*>(luma.row(min(y + 1, luma.size.height - 1)));
  std::uint32_t own = __ldg(row + begin / 4);
  for (int x = begin / 4 * 4; x < end; x += 4) {
    const std::uint32_t next = x + 4 < luma.size.width ? __ldg(row + x / 4 + 1) : 0;
    const std::uint32_t inside = bits_between(8 * (begin - x), 8 * (end - x));
    const std::uint32_t has_right = bits_between(0, 8 * (luma.size.width - 1 - x));
    const std::uint32_t across = __vabsdiffu4(own, __funnelshift_r(own, next, 8)) & inside & has_right;
    const std::uint32_t down = __vabsdiffu4(own, __ldg(below + x / 4)) & inside;
    sums.luma = __dp4a(own & inside, 0x01010101U, sums.luma);
    sums.squared_gradient = __dp4a(across, across, __dp4a(down, down, sums.squared_gradient));
    own = next;
  }
}

__device__ void add_planes(const BlockStatsTask& task, int y, int begin, int end, block_stats::Sums& sums) {
  constexpr int bits = BitPlane::word_bits;
  for (int x = begin / bits * bits; x < end; x += bits) {
    const int word = y * task.luma.words_per_row() + x / bits;
    const std::uint32_t inside = bits_between(begin - x, end - x);
    sums.edges += __popc(__ldg(task.edges + word) & inside);
    sums.foreground += __popc(__ldg(task.mask + word) & inside);
  }
}

__device__ std::uint32_t cell_sum(std::uint32_t value) {
  for (int offset = 1; offset < BlockStatsTask::cell_threads; offset *= 2) {
    value += __shfl_xor_sync(all_lanes, value, offset);
  }
  return value;
}

__global__ void __launch_bounds__(block_threads) block_stats_kernel(Work<BlockStatsTask> work) {
  if (warp_unit() >= work.units) return;
  const Place place = locate(work, warp_unit());
  const BlockStatsTask task = work.tasks[place.task];
  const int index = (place.unit * warp_size + lane()) / BlockStatsTask::cell_threads;
  const int turn = lane() % BlockStatsTask::cell_threads;
  const Box box =
      block_stats::cell_box(task.luma.size, index % BlockStats::columns, index / BlockStats::columns);

  block_stats::Sums sums;
  for (int y = box.y + turn; y < box.y + box.height; y += BlockStatsTask::cell_threads) {
    add_luma(task.luma, y, box.x, box.x + box.width, sums);
    add_planes(task, y, box.x, box.x + box.width, sums);
  }
  sums = {cell_sum(sums.luma), cell_sum(sums.squared_gradient), cell_sum(sums.edges),
          cell_sum(sums.foreground)};
  if (turn != 0) return;

  BlockCell cell = block_stats::to_cell(sums, box);
  if (task.source_chroma) {
    const block_stats::ChromaSample sample = block_stats::chroma_sample(box, task.factor);
    const std::uint8_t* pair = task.source_chroma + sample.row * task.source_pitch_bytes + sample.byte;
    cell.u = pair[0];
    cell.v = pair[1];
  }
  reinterpret_cast<std::uint64_t*>(task.to)[index] = std::bit_cast<std::uint64_t>(cell);
}

}  // namespace

void take_samples(const Work<BlockStatsTask>& work, cudaStream_t stream) {
  launch_warps(block_stats_kernel, work, stream);
}

}  // namespace ocelli::cuda

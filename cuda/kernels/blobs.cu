// Connected components by union-find over runs: plant, link, add each run's extent to its root's, gather the
// roots that are large enough, and rank them in one block a frame. Only the first step reads the whole mask.

#include "cuda/kernels/blobs.h"
#include "cuda/kernels/run_forest.cuh"

namespace ocelli::cuda {
namespace {

__global__ void __launch_bounds__(block_threads)
    plant_kernel(Work<PlaneTask> work, const std::uint32_t* mask, BlobScratch scratch, FrameCounts* counts) {
  if (warp_unit() >= work.units) return;
  const Patch patch(work);
  std::uint32_t bits[Patch::max_rows];
  patch.load(mask, bits);
  Patch::count(bits, &counts[patch.frame].foreground_pixels);
  const int x = patch.column * BitPlane::word_bits;
  plant(scratch.forest, patch, bits, [&](Node node, int row, std::uint32_t run) {
    scratch.extents[slot_of(scratch.forest, node)] = {__popc(run), x + __ffs(run) - 1, x + 31 - __clz(run),
                                                      patch.top + row};
  });
}

__global__ void __launch_bounds__(block_threads)
    link_kernel(RunForest forest, const PlaneTask* tasks, const std::uint32_t* mask) {
  for_each_site(forest, tasks, [&](const Site& site) { link_runs(forest, site, mask); });
}

__global__ void __launch_bounds__(block_threads)
    measure_kernel(RunForest forest, const PlaneTask* tasks, const std::uint32_t* mask, Extent* extents) {
  for_each_site(forest, tasks, [&](const Site& site) {
    for_each_run(site.word, mask[site.word], [&](Node node, std::uint32_t) {
      const Node root = find_root(forest, node);
      if (root == node) return;
      const Extent own = extents[slot_of(forest, node)];
      Extent* set = extents + slot_of(forest, root);
      // Bounds only grow, so a stale view of them at worst costs an atomic that was not needed.
      const int4 seen = __ldcg(reinterpret_cast<const int4*>(set));
      atomicAdd(&set->pixels, own.pixels);
      if (own.left < seen.y) atomicMin(&set->left, own.left);
      if (own.right > seen.z) atomicMax(&set->right, own.right);
      if (own.bottom > seen.w) atomicMax(&set->bottom, own.bottom);
    });
  });
}

__global__ void __launch_bounds__(block_threads)
    gather_kernel(RunForest forest, const PlaneTask* tasks, const std::uint32_t* mask, BlobScratch scratch,
                  FrameCounts* counts) {
  for_each_site(forest, tasks, [&](const Site& site) {
    const PlaneTask& task = tasks[site.frame];
    for_each_run(site.word, mask[site.word], [&](Node node, std::uint32_t) {
      const std::uint32_t slot = slot_of(forest, node);
      if (forest.parents[slot] != node || scratch.extents[slot].pixels < task.min_blob_pixels) return;
      scratch.roots[node_of(task.first_word, 0) + atomicAdd(&counts[site.frame].blobs, 1)] = node;
    });
  });
}

// Keeps the best max_blobs so far in shared memory, and sorts again only when a round brings a better one.
__global__ void __launch_bounds__(block_threads)
    rank_kernel(const PlaneTask* tasks, BlobScratch scratch, const FrameCounts* counts, PackedBlob* blobs) {
  using Key = std::uint64_t;  // larger is better, and no two are equal
  __shared__ Key best[max_blobs];
  __shared__ Key contenders[max_blobs + block_threads];
  __shared__ int newcomers;

  const PlaneTask task = tasks[blockIdx.x];
  const int count = counts[blockIdx.x].blobs;
  const int thread = threadIdx.x;
  int kept = 0;
  for (int first = 0; first < count; first += block_threads) {
    if (thread == 0) newcomers = 0;
    if (thread < kept) contenders[thread] = best[thread];
    __syncthreads();
    if (first + thread < count) {
      const Node root = scratch.roots[node_of(task.first_word, 0) + first + thread];
      const Key key = static_cast<Key>(scratch.extents[slot_of(scratch.forest, root)].pixels) << 32 | ~root;
      if (kept < max_blobs || key > best[max_blobs - 1]) contenders[kept + atomicAdd(&newcomers, 1)] = key;
    }
    __syncthreads();
    const int total = kept + newcomers;
    for (int i = thread; total > kept && i < total; i += block_threads) {
      int rank = 0;
      for (int other = 0; other < total; ++other) rank += contenders[other] > contenders[i];
      if (rank < max_blobs) best[rank] = contenders[i];
    }
    kept = min(total, max_blobs);
    __syncthreads();
  }

  if (thread >= kept) return;
  const Node root = ~static_cast<Node>(best[thread]);
  const Extent extent = scratch.extents[slot_of(scratch.forest, root)];
  const int top = (root / RunForest::max_runs_per_word - task.first_word) / task.words_per_row();
  const auto narrow = [](int value) { return static_cast<std::uint16_t>(value); };
  blobs[blockIdx.x * max_blobs + thread] = {narrow(extent.left), narrow(top),
                                            narrow(extent.right - extent.left + 1),
                                            narrow(extent.bottom - top + 1), extent.pixels};
}
static_assert(max_blobs <= block_threads);

}  // namespace

void find_blobs(const Work<PlaneTask>& work, const std::uint32_t* mask, const BlobScratch& scratch,
                FrameCounts* counts, PackedBlob* blobs, cudaStream_t stream) {
  launch_warps(plant_kernel, work, stream, mask, scratch, counts);
  launch_sites(link_kernel, scratch.forest, work, stream, mask);
  launch_sites(measure_kernel, scratch.forest, work, stream, mask, scratch.extents);
  launch_sites(gather_kernel, scratch.forest, work, stream, mask, scratch, counts);
  rank_kernel<<<work.count, block_threads, 0, stream>>>(work.tasks, scratch, counts, blobs);
  check_launch();
}

}  // namespace ocelli::cuda

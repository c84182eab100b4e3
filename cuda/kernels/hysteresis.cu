// Canny's hysteresis in three launches, whatever the picture. Each thread first floods its own patch in
// registers, which settles most weak pixels. The runs that are left join each other in a union-find, and join
// node 0 where they touch an edge; those that end up under node 0 are edges. The latency of scattered reads
// bounds it.

#include "cuda/kernels/hysteresis.h"
#include "cuda/kernels/run_forest.cuh"

namespace ocelli::cuda {
namespace {

constexpr Node edge_root = 0;

// The runs of `within` that hold a seed. Adding a seed carries through the rest of its run.
__device__ std::uint32_t fill_runs(std::uint32_t seeds, std::uint32_t within) {
  const auto upwards = [](std::uint32_t s, std::uint32_t w) { return (((w + s) ^ w) & w) | s; };
  seeds &= within;
  return upwards(seeds, within) | __brev(upwards(__brev(seeds), __brev(within)));
}

__global__ void __launch_bounds__(block_threads)
    flood_kernel(Work<PlaneTask> work, std::uint32_t* weak_plane, std::uint32_t* edge_plane, RunForest forest,
                 FrameCounts* counts) {
  if (warp_unit() >= work.units) return;
  const Patch patch(work);
  std::uint32_t weak[Patch::max_rows], edges[Patch::max_rows];
  patch.load(weak_plane, weak);
  patch.load(edge_plane, edges);

  edges[0] = fill_runs(edges[0], weak[0]);
#pragma unroll
  for (int row = 1; row < Patch::max_rows; ++row) {
    edges[row] = fill_runs(edges[row] | widen(edges[row - 1]), weak[row]);
  }
#pragma unroll
  for (int row = Patch::max_rows - 2; row >= 0; --row) {
    edges[row] = fill_runs(edges[row] | widen(edges[row + 1]), weak[row]);
  }
#pragma unroll
  for (int row = 0; row < Patch::max_rows; ++row) {
    if (weak[row] == 0) continue;
    weak[row] &= ~edges[row];
    weak_plane[patch.word(row)] = weak[row];
    edge_plane[patch.word(row)] = edges[row];
  }
  Patch::count(edges, &counts[patch.frame].edge_pixels);
  plant(forest, patch, weak, [](Node, int, std::uint32_t) {});
}

__global__ void __launch_bounds__(block_threads)
    link_kernel(RunForest forest, const PlaneTask* tasks, std::uint32_t* weak, std::uint32_t* edges) {
  for_each_site(forest, tasks, [&](const Site& site) {
    const auto column = [&](int right) {
      return site.near(edges, right, -1) | site.near(edges, right, 0) | site.near(edges, right, 1);
    };
    const std::uint32_t beside_edge = widen(column(0)) | column(-1) >> 31 | column(1) << 31;
    for_each_run(site.word, site.near(weak, 0, 0), [&](Node node, std::uint32_t run) {
      if ((run & beside_edge) != 0) unite(forest, node, edge_root);
    });
    link_runs(forest, site, weak);
  });
}

__global__ void __launch_bounds__(block_threads)
    settle_kernel(RunForest forest, const PlaneTask* tasks, std::uint32_t* weak, std::uint32_t* edges,
                  FrameCounts* counts) {
  for_each_site(forest, tasks, [&](const Site& site) {
    std::uint32_t gained = 0;
    for_each_run(site.word, weak[site.word], [&](Node node, std::uint32_t run) {
      if (find_root(forest, node) == edge_root) gained |= run;
    });
    if (gained == 0) return;
    edges[site.word] |= gained;
    atomicAdd(&counts[site.frame].edge_pixels, __popc(gained));
  });
}

}  // namespace

void follow_edges(const Work<PlaneTask>& work, std::uint32_t* weak, std::uint32_t* strong,
                  const RunForest& forest, FrameCounts* counts, cudaStream_t stream) {
  launch_warps(flood_kernel, work, stream, weak, strong, forest, counts);
  launch_sites(link_kernel, forest, work, stream, weak, strong);
  launch_sites(settle_kernel, forest, work, stream, weak, strong, counts);
}

}  // namespace ocelli::cuda

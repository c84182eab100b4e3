// Canny's hysteresis. Each thread floods one patch in registers, and then follows what it gained into
// neighbouring patches, which settles real pictures in one launch with little work. A thread that is led too
// far, as by a spiral, gives up, and that frame's remaining weak runs go to a union-find instead, whose time
// does not depend on their shape: they join each other, and node 0 where they touch an edge. The latency of
// scattered reads bounds both.

#include "cuda/kernels/flood.cuh"
#include "cuda/kernels/hysteresis.h"
#include "cuda/kernels/run_forest.cuh"

namespace ocelli::cuda {
namespace {

constexpr Node edge_root = 0;

// A visit takes about 2 us, and the launch lasts as long as its longest walk.
constexpr int max_visits = 48;
constexpr int max_waiting = 16;

__global__ void __launch_bounds__(block_threads)
    flood_kernel(Work<PlaneTask> work, std::uint32_t* weak, std::uint32_t* edges, FrameCounts* counts) {
  if (warp_unit() >= work.units) return;
  const Patch patch(work);
  if (patch.rows == 0) return;
  const Flood flood{weak + patch.task.first_word, edges + patch.task.first_word, patch.task.words_per_row(),
                    patch.task.size.height};
  short2 waiting[max_waiting];
  int depth = 0;
  short2 at = make_short2(patch.column, patch.top);
  for (int visits = 0; visits < max_visits && depth + 8 <= max_waiting; ++visits) {
    for (unsigned onwards = flood.visit(at.x, at.y); onwards != 0; onwards &= onwards - 1) {
      const int way = __ffs(onwards) - 1;
      waiting[depth++] = make_short2(at.x + way % 3 - 1, at.y + (way / 3 - 1) * Patch::max_rows);
    }
    if (depth == 0) return;
    at = waiting[--depth];
  }
  counts[patch.frame].edges_unsettled = 1;
}

// Counts the edges so far, and plants the weak runs that are left in unsettled frames.
__global__ void __launch_bounds__(block_threads)
    count_kernel(Work<PlaneTask> work, std::uint32_t* weak_plane, std::uint32_t* edge_plane, RunForest forest,
                 FrameCounts* counts) {
  if (warp_unit() >= work.units) return;
  const Patch patch(work);
  const bool unsettled = counts[patch.frame].edges_unsettled != 0;
  std::uint32_t weak[Patch::max_rows], edges[Patch::max_rows];
  patch.load(edge_plane, edges);
  Patch::count(edges, &counts[patch.frame].edge_pixels);
  if (!unsettled) return;

  patch.load(weak_plane, weak);
#pragma unroll
  for (int row = 0; row < Patch::max_rows; ++row) {
    weak[row] &= ~edges[row];
    if (edges[row] != 0) weak_plane[patch.word(row)] = weak[row];
  }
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
  launch_warps(flood_kernel, work, stream, weak, strong, counts);
  launch_warps(count_kernel, work, stream, weak, strong, forest, counts);
  launch_sites(link_kernel, forest, work, stream, weak, strong);
  launch_sites(settle_kernel, forest, work, stream, weak, strong, counts);
}

}  // namespace ocelli::cuda

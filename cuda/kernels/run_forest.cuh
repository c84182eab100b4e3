// A lock-free union-find over the runs of set bits within words. Only words with bits set are listed and
// visited, so the cost follows how much is set, and no shape of it makes a chain of dependent steps as
// flooding a spiral would. A run's node is its word times 16 plus its place in the word, and a set's root is
// its smallest node: the run that comes first in reading order.

#pragma once

#include "cuda/kernels/patch.cuh"

namespace ocelli::cuda {

using Node = std::uint32_t;

__device__ inline Node node_of(std::uint32_t word, int run) {
  return word * RunForest::max_runs_per_word + run;
}

// Where a node's data lies: all first runs together, then all second ones, since most words have one or two.
__device__ inline std::uint32_t slot_of(const RunForest& forest, Node node) {
  return node % RunForest::max_runs_per_word * forest.words + node / RunForest::max_runs_per_word;
}

__device__ inline std::uint32_t run_starts(std::uint32_t bits) {
  return bits & ~(bits << 1);
}

__device__ inline std::uint32_t lowest_run(std::uint32_t bits) {
  return bits & ~(bits + (bits & -bits));
}

// Calls visit(node, bits of the run) for each run of a word.
template <typename Visit>
__device__ void for_each_run(std::uint32_t word, std::uint32_t bits, Visit visit) {
  for (Node node = node_of(word, 0); bits != 0; ++node) {
    const std::uint32_t run = lowest_run(bits);
    visit(node, run);
    bits ^= run;
  }
}

// Halves the path as it goes. Racing writers only ever replace a parent with one of its ancestors.
__device__ inline Node find_root(const RunForest& forest, Node node) {
  Node child = 0;
  while (node != 0) {
    const Node parent = __ldcg(forest.parents + slot_of(forest, node));
    if (parent == node) break;
    if (child != 0) __stcg(forest.parents + slot_of(forest, child), parent);
    child = node;
    node = parent;
  }
  return node;
}

__device__ inline void unite(const RunForest& forest, Node a, Node b) {
  while (true) {
    a = find_root(forest, a);
    b = find_root(forest, b);
    if (a == b) return;
    const Node smaller = min(a, b);
    const Node larger = max(a, b);
    a = atomicCAS(forest.parents + slot_of(forest, larger), larger, smaller);
    if (a == larger) return;
    b = smaller;
  }
}

// Lists a patch's words that have bits set, and makes each of their runs a set of its own, calling
// planted(node, row, bits of the run). The whole warp calls it.
template <typename Planted>
__device__ void plant(const RunForest& forest, const Patch& patch,
                      const std::uint32_t (&bits)[Patch::max_rows], Planted planted) {
  unsigned lanes[Patch::max_rows];
  int total = 0;
#pragma unroll
  for (int row = 0; row < Patch::max_rows; ++row) {
    lanes[row] = __ballot_sync(all_lanes, bits[row] != 0);
    total += __popc(lanes[row]);
  }
  if (total == 0) return;
  int next = __shfl_sync(all_lanes, lane() == 0 ? atomicAdd(forest.listed, total) : 0, 0);
#pragma unroll
  for (int row = 0; row < Patch::max_rows; ++row) {
    if (bits[row] != 0) {
      forest.list[next + __popc(lanes[row] & ((1U << lane()) - 1))] = {patch.word(row), patch.frame};
    }
    next += __popc(lanes[row]);
    for_each_run(patch.word(row), bits[row], [&](Node node, std::uint32_t run) {
      forest.parents[slot_of(forest, node)] = node;
      planted(node, row, run);
    });
  }
}

// A listed word and where it lies in its frame.
struct Site {
  std::uint32_t word;
  int frame;
  int columns;
  int rows;
  int column;
  int row;

  __device__ Site(ListedWord listed, const PlaneTask* tasks) : word(listed.word), frame(listed.frame) {
    const PlaneTask& task = tasks[frame];
    columns = task.words_per_row();
    rows = task.size.height;
    column = (word - task.first_word) % columns;
    row = (word - task.first_word) / columns;
  }

  // A neighbouring word; zero outside the frame.
  __device__ std::uint32_t near(const std::uint32_t* plane, int right, int down) const {
    const bool inside =
        column + right >= 0 && column + right < columns && row + down >= 0 && row + down < rows;
    return inside ? __ldg(plane + (word + down * columns + right)) : 0;
  }
};

// The host does not know how long the list is, so kernels that walk it get a grid that fills the GPU.
template <typename Visit>
__device__ void for_each_site(const RunForest& forest, const PlaneTask* tasks, Visit visit) {
  const int listed = *forest.listed;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < listed; i += gridDim.x * blockDim.x) {
    visit(Site(forest.list[i], tasks));
  }
}

template <typename... Arguments>
void launch_sites(void (*kernel)(RunForest, const PlaneTask*, Arguments...), const RunForest& forest,
                  const Work<PlaneTask>& work, cudaStream_t stream, Arguments... arguments) {
  constexpr int max_blocks = 4096;
  kernel<<<std::min(work.units, max_blocks), block_threads, 0, stream>>>(forest, work.tasks, arguments...);
  check_launch();
}

// Unites a word's runs with those that touch them from the left and from above.
__device__ inline void link_runs(const RunForest& forest, const Site& site, const std::uint32_t* plane) {
  const std::uint32_t own = site.near(plane, 0, 0);
  const std::uint32_t left = site.near(plane, -1, 0);
  const std::uint32_t above = site.near(plane, 0, -1);
  const std::uint32_t above_left = site.near(plane, -1, -1);
  const std::uint32_t above_right = site.near(plane, 1, -1);
  const std::uint32_t word_above = site.word - site.columns;
  const auto last_run = [](std::uint32_t word, std::uint32_t bits) {
    return node_of(word, __popc(run_starts(bits)) - 1);
  };

  for_each_run(site.word, own, [&](Node node, std::uint32_t run) {
    // A corner matters only if the pixels beside it, which would join it anyway, are clear.
    if ((run & 1) != 0 && left >> 31 != 0) {
      unite(forest, node, last_run(site.word - 1, left));
    } else if ((run & ~above & 1) != 0 && above_left >> 31 != 0) {
      unite(forest, node, last_run(word_above - 1, above_left));
    }
    if ((run & ~above) >> 31 != 0 && (above_right & 1) != 0) unite(forest, node, node_of(word_above + 1, 0));
    for (std::uint32_t touched = run_starts(above & widen(run)); touched != 0; touched &= touched - 1) {
      const std::uint32_t up_to_touch = touched ^ (touched - 1);
      unite(forest, node, last_run(word_above, above & up_to_touch));
    }
  });
}

}  // namespace ocelli::cuda

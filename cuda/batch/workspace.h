#pragma once

#include "cuda/kernels/blobs.h"
#include "cuda/runtime/memory.h"
#include "vision/device.h"

namespace ocelli::cuda {

// What the kernels of one batch write and read, allocated once. Batches compute one after another, so they
// all share it. The run forest, sized for a checkerboard and barely touched by anything else, is three
// quarters of it.
struct Workspace {
  explicit Workspace(const BatchLimits& limits)
      : words(first_frame_word + limits.pixels / BitPlane::word_bits),
        // An analysed NV12 frame of one row has as much chroma as luma, and then there is its unfiltered
        // luma.
        frames(3 * limits.pixels),
        thumbnails(thumbnail_layout.bytes() * limits.frames),
        raw_mask(words),
        mask(words),
        weak(words),
        edges(words),
        list(words),
        parents(words * RunForest::max_runs_per_word),
        extents(parents.size()),
        roots(parents.size()) {}

  RunForest forest(int* listed) const {
    return {static_cast<std::uint32_t>(words), list.data(), listed, parents.data()};
  }

  std::size_t words;
  DeviceBuffer<std::uint8_t> frames;
  DeviceBuffer<std::uint8_t> thumbnails;
  DeviceBuffer<std::uint32_t> raw_mask;
  DeviceBuffer<std::uint32_t> mask;
  DeviceBuffer<std::uint32_t> weak;
  DeviceBuffer<std::uint32_t> edges;
  DeviceBuffer<ListedWord> list;
  DeviceBuffer<std::uint32_t> parents;
  DeviceBuffer<Extent> extents;
  DeviceBuffer<std::uint32_t> roots;
};

}  // namespace ocelli::cuda

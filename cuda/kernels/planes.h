#pragma once

#include "cuda/kernels/work.h"
#include "vision/result.h"

namespace ocelli::cuda {

// One frame's part of the batch's bit planes. There is one for each frame, in the batch's order. A thread
// takes a patch of it, one word wide.
struct PlaneTask {
  static constexpr int patch_rows = 8;

  std::uint32_t first_word = 0;
  Size size;
  int open_radius = 0;
  int close_radius = 0;
  int min_blob_pixels = 1;

  constexpr int words_per_row() const { return BitPlane::words_per_row(size.width); }
  constexpr int units() const {
    return ceil_div(words_per_row() * ceil_div(size.height, patch_rows), warp_size);
  }
};

// What goes back to the host for a frame. The counts are cleared before each batch.
struct FrameCounts {
  int edge_pixels;
  int foreground_pixels;
  int blobs;
  int edges_unsettled;  // not 0 if flooding gave up on this frame's hysteresis
};

struct PackedBlob {
  std::uint16_t x;
  std::uint16_t y;
  std::uint16_t width;
  std::uint16_t height;
  int pixels;
};

// A word that has bits set.
struct alignas(8) ListedWord {
  std::uint32_t word;
  int frame;
};

// Scratch for joining the runs of set bits in a batch's planes into connected sets.
struct RunForest {
  static constexpr int max_runs_per_word = BitPlane::word_bits / 2;

  std::uint32_t words = 0;           // that a plane has room for
  ListedWord* list = nullptr;        // one for each word
  int* listed = nullptr;             // cleared before each use
  std::uint32_t* parents = nullptr;  // max_runs_per_word for each word
};

}  // namespace ocelli::cuda

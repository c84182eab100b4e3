#pragma once

#include <cstdint>

#include "vision/bit_plane.h"
#include "vision/frame.h"

namespace ocelli::cuda {

inline constexpr int warp_size = 32;

// One launch's tasks, in device memory. Frames differ in size, so each task is cut into units of a warp or a
// block, as its kernel says, and the units of all tasks are numbered in one run.
template <typename Task>
struct Work {
  const Task* tasks = nullptr;
  const int* first_unit = nullptr;  // of each task, and then the total
  int count = 0;
  int units = 0;
};

// Luma in device memory, laid out as FrameLayout says.
struct Luma {
  const std::uint8_t* data = nullptr;
  Size size;

  constexpr int pitch_bytes() const { return round_up(size.width, FrameLayout::row_alignment); }
  constexpr const std::uint8_t* row(int y) const { return data + y * pitch_bytes(); }
  constexpr int words_per_row() const { return BitPlane::words_per_row(size.width); }
  constexpr int words() const { return words_per_row() * size.height; }  // of a bit plane of its size
};

// The bit planes of a batch lie end to end, and every kind of plane puts a frame at the same word. Frames
// start at this word, which leaves node 0 of a RunForest to nobody.
inline constexpr std::uint32_t first_frame_word = 32;

}  // namespace ocelli::cuda

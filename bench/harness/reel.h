#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "vision/frame_ring.h"

namespace ocelli::bench {

// Copies between frames of one layout, in any memory that its owner can reach.
using FrameCopier = void (*)(FrameView from, MutableFrameView to);

// Footage laid end to end in a ring, swinging forwards and backwards so that the end joins the start. Camera
// c sees frame c + t at step t: each is at its own point of the clip, sees consecutive frames, and has a slot
// to itself in every step, and the frames of neighbouring cameras are neighbours in memory, as a service's
// are.
class Reel {
 public:
  // At least `min_frames` long if the ring has room, and never longer than reel_bytes.
  Reel(FrameRing& ring, std::span<const Image> footage, PixelFormat format, std::int64_t min_frames,
       FrameCopier copy = copy_frame);

  int size() const { return static_cast<int>(slots_.size()); }
  FrameLayout layout() const { return frame(0).layout; }
  FrameView frame(std::int64_t index) const { return slots_[index % size()].view(); }

 private:
  std::vector<FrameSlot> slots_;
};

}  // namespace ocelli::bench

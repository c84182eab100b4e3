#pragma once

#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <span>

#include "vision/frame.h"

namespace ocelli {

class FrameRing;

// One frame's room in a ring, given back on destruction. It must not outlive the ring.
class FrameSlot {
 public:
  FrameSlot() = default;
  FrameSlot(FrameSlot&& other) noexcept;
  FrameSlot& operator=(FrameSlot&& other) noexcept;
  ~FrameSlot();

  MutableFrameView view() const { return view_; }

 private:
  friend class FrameRing;
  FrameSlot(FrameRing* ring, MutableFrameView view) : ring_(ring), view_(view) {}

  FrameRing* ring_ = nullptr;
  MutableFrameView view_;
};

// Hands out slots of any size from one block of memory, each right after the one before, so that frames
// decoded close in time lie close in memory and upload in one copy. Slots may come back in any order; one
// that is kept for long is stepped over. Any thread may call it.
class FrameRing {
 public:
  static constexpr std::size_t slot_alignment = 256;
  static constexpr std::size_t slot_bytes(FrameLayout layout) {
    return round_up(layout.bytes(), slot_alignment);
  }

  // `block` stays the caller's, and starts on a multiple of FrameLayout::row_alignment.
  FrameRing(std::span<std::uint8_t> block, Memory memory) : block_(block), memory_(memory) {}

  // Empty when there is no room now. Throws resource_exhausted for a frame larger than the whole ring.
  std::optional<FrameSlot> try_acquire(FrameLayout layout);
  // Waits for room instead.
  FrameSlot acquire(FrameLayout layout);

  std::span<const std::uint8_t> block() const { return block_; }
  std::size_t used_bytes() const;

 private:
  friend class FrameSlot;
  std::optional<FrameSlot> take(FrameLayout layout);
  std::optional<std::size_t> find_gap(std::size_t from, std::size_t bytes) const;
  void release(const std::uint8_t* start);

  const std::span<std::uint8_t> block_;
  const Memory memory_;

  mutable std::mutex mutex_;  // taken last: nothing else is locked under it
  std::condition_variable released_;
  std::map<std::size_t, std::size_t> taken_;  // start to end, as offsets
  std::size_t next_ = 0;
  std::size_t used_bytes_ = 0;
};

}  // namespace ocelli

#include "vision/frame_ring.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "vision/error.h"

namespace ocelli {

FrameSlot::FrameSlot(FrameSlot&& other) noexcept
    : ring_(std::exchange(other.ring_, nullptr)), view_(other.view_) {}

FrameSlot& FrameSlot::operator=(FrameSlot&& other) noexcept {
  FrameSlot taken(std::move(other));
  std::swap(ring_, taken.ring_);
  std::swap(view_, taken.view_);
  return *this;
}

FrameSlot::~FrameSlot() {
  if (ring_) ring_->release(view_.data);
}

std::optional<FrameSlot> FrameRing::try_acquire(FrameLayout layout) {
  const std::lock_guard lock(mutex_);
  return take(layout);
}

FrameSlot FrameRing::acquire(FrameLayout layout) {
  std::unique_lock lock(mutex_);
  while (true) {
    if (auto slot = take(layout)) return std::move(*slot);
    released_.wait(lock);
  }
}

std::size_t FrameRing::used_bytes() const {
  const std::lock_guard lock(mutex_);
  return used_bytes_;
}

std::optional<FrameSlot> FrameRing::take(FrameLayout layout) {
  const std::size_t bytes = slot_bytes(layout);
  if (bytes > block_.size()) {
    throw Error(ErrorCode::resource_exhausted,
                fmt::format("a {}x{} picture does not fit the frame ring of {} MiB", layout.size.width,
                            layout.size.height, block_.size() >> 20));
  }
  // In an overload every frame finds the ring full, and the search for a gap would pass thousands of slots.
  if (used_bytes_ + bytes > block_.size()) return std::nullopt;
  // Starting over when idle keeps a lightly loaded ring in the cache, and most of its pages untouched.
  // Frames that are kept for a look seldom leave it empty, so it also starts over once it is nearly so.
  constexpr std::size_t shortest_round = std::size_t{64} << 20;
  if (taken_.empty() || next_ > std::max(shortest_round, 8 * used_bytes_)) next_ = 0;
  auto start = find_gap(next_, bytes);
  if (!start) start = find_gap(0, bytes);
  if (!start) return std::nullopt;

  next_ = *start + bytes;
  taken_.emplace(*start, next_);
  used_bytes_ += bytes;
  return FrameSlot(this, {block_.data() + *start, layout, memory_});
}

// `from` is 0 or the end of the latest slot, so it never lies inside a taken one.
std::optional<std::size_t> FrameRing::find_gap(std::size_t from, std::size_t bytes) const {
  for (auto it = taken_.lower_bound(from); it != taken_.end() && it->first - from < bytes; ++it) {
    from = it->second;
  }
  if (block_.size() - from < bytes) return std::nullopt;
  return from;
}

void FrameRing::release(const std::uint8_t* start) {
  const std::lock_guard lock(mutex_);
  const auto slot = taken_.find(start - block_.data());
  used_bytes_ -= slot->second - slot->first;
  taken_.erase(slot);
  released_.notify_all();
}

}  // namespace ocelli

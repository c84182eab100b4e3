#pragma once

#include <cstdint>
#include <memory>

#include "cuda/runtime/memory.h"
#include "vision/block_stats.h"

namespace ocelli::cuda {

// Pinned memory that the kernel writes block statistics straight into. They are read in the order in which
// they were reserved. Few frames have one, so the batches in flight share the room that one full batch would
// need.
class BlockStatsRing {
 public:
  explicit BlockStatsRing(std::size_t capacity) : samples_(capacity) {}

  std::size_t room() const { return samples_.size() - (reserved_ - read_); }
  BlockCell* reserve() { return at(reserved_++).cells.data(); }
  // The oldest, once its batch has been computed.
  std::shared_ptr<const BlockStats> read() { return std::make_shared<BlockStats>(at(read_++)); }

 private:
  BlockStats& at(std::uint64_t number) const { return samples_.data()[number % samples_.size()]; }

  PinnedBuffer<BlockStats> samples_;
  std::uint64_t reserved_ = 0;
  std::uint64_t read_ = 0;
};

}  // namespace ocelli::cuda

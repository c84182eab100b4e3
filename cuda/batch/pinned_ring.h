#pragma once

#include <span>
#include <vector>

#include "cuda/runtime/memory.h"
#include "cuda/runtime/stream.h"
#include "cuda/tuning.h"

namespace ocelli::cuda {

// The ring of pinned host memory and its mirror on the device. A frame is uploaded to the same offset in the
// mirror, so an upload needs no room of its own, and neighbouring frames go in one copy.
class PinnedRing {
 public:
  PinnedRing(std::size_t bytes, Transfer transfer);

  FrameRing& ring() { return ring_; }

  // Where kernels find a frame, once it is uploaded. Throws if a host frame is not in this ring.
  const std::uint8_t* reach(FrameView frame) const;
  // Starts the copies of the frames that are in host memory, and returns how many bytes they move.
  std::size_t upload(std::span<const FrameJob> jobs, const Stream& stream);

 private:
  struct Range {
    std::size_t begin;
    std::size_t end;
  };

  Transfer transfer_;
  PinnedBuffer<std::uint8_t> host_;
  DeviceBuffer<std::uint8_t> mirror_;
  FrameRing ring_;
  std::vector<Range> ranges_;
};

}  // namespace ocelli::cuda

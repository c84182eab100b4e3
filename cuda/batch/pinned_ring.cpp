#include "cuda/batch/pinned_ring.h"

#include <algorithm>

#include "vision/error.h"

namespace ocelli::cuda {
namespace {

// Starting a copy takes as long as moving about this much, so a smaller gap between two frames is copied
// along. That harms nothing: a frame in the gap is either not uploaded yet, and will be after this, or
// unchanged since.
constexpr std::size_t max_gap_bytes = std::size_t{128} << 10;

}  // namespace

PinnedRing::PinnedRing(std::size_t bytes, Transfer transfer)
    : transfer_(transfer),
      host_(bytes),
      mirror_(transfer == Transfer::copy ? bytes : 0),
      ring_(host_.span(), Memory::host) {}

const std::uint8_t* PinnedRing::reach(FrameView frame) const {
  if (frame.memory == Memory::device) return frame.data;
  if (frame.data < host_.data() || frame.data + frame.layout.bytes() > host_.data() + host_.size()) {
    throw Error(ErrorCode::internal, "a frame in host memory is not in the device's ring");
  }
  // With unified addressing, kernels reach pinned memory at its host address.
  return transfer_ == Transfer::mapped ? frame.data : mirror_.data() + (frame.data - host_.data());
}

std::size_t PinnedRing::upload(std::span<const FrameJob> jobs, const Stream& stream) {
  if (transfer_ == Transfer::mapped) return 0;
  ranges_.clear();
  for (const FrameJob& job : jobs) {
    if (job.frame.memory != Memory::host) continue;
    const std::size_t begin = job.frame.data - host_.data();
    ranges_.push_back({begin, begin + job.frame.layout.bytes()});
  }
  if (!std::ranges::is_sorted(ranges_, {}, &Range::begin)) std::ranges::sort(ranges_, {}, &Range::begin);

  std::size_t moved = 0;
  for (auto next = ranges_.begin(); next != ranges_.end();) {
    Range run = *next;
    for (; next != ranges_.end() && next->begin <= run.end + max_gap_bytes; ++next) {
      run.end = std::max(run.end, next->end);
    }
    stream.copy(mirror_.data() + run.begin, host_.data() + run.begin, run.end - run.begin);
    moved += run.end - run.begin;
  }
  return moved;
}

}  // namespace ocelli::cuda

#include "bench/harness/reel.h"

#include <algorithm>

#include "bench/harness/footage.h"
#include "cpu/share_out.h"
#include "vision/error.h"
#include "vision/host.h"

namespace ocelli::bench {

Reel::Reel(FrameRing& ring, std::span<const Image> footage, PixelFormat format, std::int64_t min_frames,
           FrameCopier copy) {
  const FrameLayout layout{footage.front().layout().size, format};
  const std::size_t free_bytes = std::min(ring.block().size() - ring.used_bytes(), reel_bytes);
  const auto room = static_cast<int>(free_bytes / FrameRing::slot_bytes(layout));
  if (room < 2)
    throw Error(ErrorCode::resource_exhausted, "the ring has no room for two frames of this size");
  const int distinct = std::min(static_cast<int>(footage.size()), room / 2 + 1);
  const std::int64_t period = swing_period(distinct);
  slots_.resize(std::min(ceil_div(min_frames, period), room / period) * period);
  for (FrameSlot& slot : slots_) {
    auto taken = ring.try_acquire(layout);
    if (!taken) throw Error(ErrorCode::internal, "the ring's free room is in pieces");
    slot = std::move(*taken);
  }

  // A gray frame is the start of an NV12 one. Repeats are copied within the ring, which spares a GPU's link.
  const int threads = frame(0).memory == Memory::host ? host_threads() : 1;
  cpu::share_out(distinct, threads, [&](int i) { copy({footage[i].view().data, layout}, slots_[i].view()); });
  cpu::share_out(size() - distinct, threads,
                 [&](int i) { copy(frame(swing(distinct + i, distinct)), slots_[distinct + i].view()); });
}

}  // namespace ocelli::bench

#pragma once

#include <cstdint>
#include <span>

#include "vision/decoder.h"

namespace ocelli {

// An access unit with its place in a stream's history.
struct KeptUnit {
  AccessUnit unit;
  std::uint64_t number = 0;  // counted from 1
  bool follows = false;      // on from the one before, in one format. Otherwise it is a keyframe
  Instant taken;             // when it would have arrived without the delays that come and go
};

// Sets `taken`. A stream's own clock has no known origin and may run at a false rate, but it does tell which
// pictures were held up: one that lies a second before another cannot have been taken under a second before
// that arrived. This dates the burst of old pictures that many servers start with, and the one after a stall.
void date_by_arrival(std::span<KeptUnit> units);

// The place of the keyframe from which a decoder gives whole pictures from `time` on, or as soon after it as
// there are any. The size of `units` if none was taken that late.
std::size_t keyframe_for(std::span<const KeptUnit> units, Instant time);

}  // namespace ocelli

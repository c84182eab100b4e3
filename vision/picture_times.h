#pragma once

#include <cstdint>
#include <map>

#include "vision/time.h"

namespace ocelli {

// Carries times through a decoder that reorders pictures. A picture gets its own access unit's time, unless
// the access units' times have only ever risen: then they are decoding times, as in AVI, and are dealt out in
// order. One thread at a time.
class PictureTimes {
 public:
  // Returns the access unit's number, by which its picture is known.
  std::uint64_t add(MediaTime time);
  MediaTime take(std::uint64_t unit);
  MediaTime latest() const { return latest_; }
  // The access unit will have no picture.
  void forget(std::uint64_t unit) { waiting_.erase(unit); }
  void clear() { *this = {}; }

 private:
  std::map<std::uint64_t, MediaTime> waiting_;
  std::uint64_t units_ = 0;
  MediaTime latest_{};
  bool rising_ = true;
};

}  // namespace ocelli

#pragma once

#include <optional>

#include "vision/time.h"

namespace ocelli {

// Keeps the starts that a zone or a line reports apart. It is given its length each time, so that an edit
// takes effect on a cooldown that is running.
class Cooldown {
 public:
  // Whether a start may be reported now. If so, it begins anew.
  bool take(MediaTime now, Seconds length) {
    if (latest_ && now - *latest_ < length) return false;
    latest_ = now;
    return true;
  }
  void reset() { latest_.reset(); }

 private:
  std::optional<MediaTime> latest_;
};

}  // namespace ocelli

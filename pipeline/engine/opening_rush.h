#pragma once

#include <chrono>
#include <mutex>

#include "vision/time.h"

namespace ocelli {

// Notices when many hardware decoders are opened in a row, as at the start of a site. The driver holds up
// every decoder while it opens one, and opens it more slowly the busier they are. Were each camera to begin
// at once, the last would wait several times as long, and the first would lose frames meanwhile. Any thread
// may call it.
class OpeningRush {
 public:
  // So many begin at once all the same. They are the most important, and too few to slow the rest.
  static constexpr int exempt = 32;
  static constexpr std::chrono::milliseconds longest_pause{500};  // between the openings of one rush
  static constexpr std::chrono::seconds longest_hold{20};
  // Were all to catch up at once, they would overload the device. So each begins at its next keyframe, if
  // that comes so soon.
  static constexpr std::chrono::milliseconds keyframe_patience{2500};
  static constexpr std::chrono::seconds aftermath{6};  // by when the others have caught up

  // A camera has got its first decoder. Returns whether it is to wait with decoding while holds().
  bool opened(Instant now, bool others_wait);
  // `backlog` is for how long the camera's next access unit has waited.
  bool holds(Instant now, Seconds backlog) const;
  // Whether one is under way, or just over. What cameras do meanwhile says nothing of the device's capacity.
  bool disturbs(Instant now) const;

 private:
  mutable std::mutex mutex_;  // taken last
  int openings_ = 0;
  Instant latest_;
  Instant holds_until_;
  Instant disturbs_until_;
};

}  // namespace ocelli

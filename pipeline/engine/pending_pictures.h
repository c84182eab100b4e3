#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "vision/time.h"

namespace ocelli {

// An access unit that has left the queue, and whose picture has not had its turn in display order.
struct PendingPicture {
  MediaTime time{};
  Instant arrival;
  std::uint64_t connection = 0;
  bool whole = true;
  bool left_out = false;  // it is disposable, and the decoder never gets it
};

// Finds the access unit of each picture that a decoder gives, and puts those that were left out in their
// places between them. One thread at a time.
class PendingPictures {
 public:
  // Hears of a picture whose turn has passed: it was left out, or the decoder did not give it.
  using Passed = std::function<void(const PendingPicture&)>;

  // In decoding order.
  void add(const PendingPicture& picture, const Passed& passed);
  // The decoder gives the picture of this time. Empty if no access unit had that.
  std::optional<PendingPicture> take(MediaTime time, const Passed& passed);
  // The decoder holds nothing of those that were added before the `latest` ones.
  void pass_all_but(std::size_t latest, const Passed& passed);
  // The latest access unit, if it still waits, will have no picture.
  void forget(MediaTime time);

  // In display order.
  std::vector<PendingPicture> shown_before(MediaTime time) const;
  // The latest time among the pictures that the decoder holds.
  std::optional<MediaTime> latest_held() const;

 private:
  std::vector<PendingPicture> pictures_;  // in decoding order
};

}  // namespace ocelli

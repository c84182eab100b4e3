#pragma once

#include <memory>
#include <optional>

#include "vision/decoder.h"

namespace ocelli::nal {

enum class Pace {
  waiting,  // the source can wait, and the same stream always gives the same result
  live,     // the caller's thread must not decode
};

// Finds whether a stream's predicted pictures become whole by themselves, which no header need say. A decoder
// that starts without a keyframe shows a blank picture and what changes in it. Once most of that is drawn, a
// second decoder starts, and only intra refresh brings it to the same picture. One thread at a time.
class RefreshTrial {
 public:
  // Null while too many live trials are under way. Those share one thread.
  static std::unique_ptr<RefreshTrial> begin(Pace pace);
  ~RefreshTrial();

  // Takes every picture, each with all that a decoder needs to start at it.
  void add(AccessUnit unit);
  // The pictures that the second decoder needed, or 0 if the stream is not refreshed. Empty until it is
  // known.
  std::optional<int> result() const;

 private:
  class Decoders;
  explicit RefreshTrial(Pace pace);

  const Pace pace_;
  std::shared_ptr<Decoders> decoders_;
  int pictures_ = 0;
  std::size_t bytes_ = 0;
  bool ended_ = false;
};

}  // namespace ocelli::nal

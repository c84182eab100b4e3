#pragma once

#include <optional>

#include "vision/time.h"

namespace ocelli {

// Decides how to get a keyframe from a camera that may send one only every few minutes: by asking, and then
// by reconnecting, if its connections begin with one. It lasts across connections. One thread at a time.
class KeyframeWait {
 public:
  enum class Step { none, ask, reconnect };

  // `patience` is for asking, before a reconnection.
  explicit KeyframeWait(Seconds patience) : patience_(patience) {}

  // A connection's first packet has come.
  void begin(Instant now);
  // Nothing can be decoded up to the next keyframe.
  void lose(Instant now);
  void hear_keyframe(Instant now, bool whole);

  Step next_step(Instant now);

 private:
  bool should_reconnect(Instant now) const;

  const Seconds patience_;
  std::optional<Instant> since_;  // while it waits
  bool opening_ = false;          // the connection has had no whole keyframe
  bool lost_ = false;             // in this wait
  Instant asked_at_;
  std::optional<Instant> keyframe_at_;  // whole or not
  std::optional<Seconds> interval_;     // between the last two

  bool opens_with_keyframe_ = true;  // until a connection shows otherwise
  std::optional<Instant> reconnected_at_;
  Seconds pause_{};            // from then to the next reconnection
  bool spell_broken_ = false;  // by a loss since then
};

}  // namespace ocelli

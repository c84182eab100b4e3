#include "pipeline/capture/keyframe_wait.h"

#include <algorithm>

namespace ocelli {
namespace {

constexpr Seconds ask_interval{1};
constexpr Seconds slow_ask_interval{5};  // for a camera that does not seem to listen
constexpr Seconds shortest_pause{10};
constexpr Seconds longest_pause{160};
// Of video, for which a reconnection was worth it.
constexpr Seconds good_spell{20};

}  // namespace

void KeyframeWait::begin(Instant now) {
  since_ = asked_at_ = now;
  opening_ = true;
  lost_ = false;
  keyframe_at_.reset();
}

void KeyframeWait::lose(Instant now) {
  lost_ = true;
  if (since_) return;
  since_ = now;
  if (reconnected_at_ && now - *reconnected_at_ >= good_spell && !spell_broken_) pause_ = {};
  spell_broken_ = true;
}

void KeyframeWait::hear_keyframe(Instant now, bool whole) {
  if (opening_ && now - *since_ < patience_ / 2) opens_with_keyframe_ = true;
  if (keyframe_at_) interval_ = now - *keyframe_at_;
  keyframe_at_ = now;
  if (!whole) return;
  since_.reset();
  opening_ = lost_ = false;
}

KeyframeWait::Step KeyframeWait::next_step(Instant now) {
  if (!since_) return Step::none;
  const Seconds waited = now - *since_;
  // After a loss, the keyframe may have been what was lost.
  if (opening_ && !lost_ && waited >= patience_ / 2) opens_with_keyframe_ = false;
  if (waited >= patience_ && should_reconnect(now)) {
    // On a link that loses packets all the time, reconnections grow rare.
    pause_ = std::clamp(2 * pause_, shortest_pause, longest_pause);
    spell_broken_ = false;
    reconnected_at_ = now;
    since_.reset();
    opening_ = false;
    return Step::reconnect;
  }
  if (now - asked_at_ < (waited < patience_ ? ask_interval : slow_ask_interval)) return Step::none;
  asked_at_ = now;
  return Step::ask;
}

bool KeyframeWait::should_reconnect(Instant now) const {
  if (!opens_with_keyframe_ || (reconnected_at_ && now - *reconnected_at_ < pause_)) return false;
  if (!keyframe_at_) return true;
  const Seconds age = now - *keyframe_at_;
  const bool nearly_due = interval_ && age > *interval_ - patience_ && age < *interval_ + ask_interval;
  // Keyframes that come often, but damaged, would be damaged on a new connection too.
  return age >= patience_ && !nearly_due;
}

}  // namespace ocelli

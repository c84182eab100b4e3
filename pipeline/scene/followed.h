#pragma once

#include <algorithm>
#include <optional>
#include <span>

#include "pipeline/scene/findings.h"

namespace ocelli {

// For how long a rule waits for the class of a new track.
inline constexpr Seconds class_wait{1};

// A track as zones and lines see it.
struct Followed {
  Track track;
  // The middle of its box's lower side where it was last seen, and first. Neither is ever a prediction.
  Point foot;
  Point first_foot;
  // Once it has gone further than leaves sway: what it covers now, and the first time all that it has passed.
  std::optional<Box> way;
  bool in_sight = true;  // in this frame
  bool shown = true;     // false once it has been out of sight for too long to say where it is
  bool parked = false;   // a vehicle that has become part of the background
  // While its class is unknown: whether that may be about to change, and whether the detector has had its
  // chance.
  bool pending = false;
  bool examined = false;
};

// Null if it has ended.
inline const Followed* find_track(std::span<const Followed> tracks, std::int64_t id) {
  const auto found = std::ranges::find(tracks, id, [](const Followed& each) { return each.track.id; });
  return found == tracks.end() ? nullptr : &*found;
}

// What a zone or a line that takes only some classes makes of a track.
enum class Admission {
  taken,
  refused,
  // Its class is pending. These say what becomes of it if the wait ends now.
  taken_unless_recognised,
  refused_unless_recognised
};

inline Admission admission_of(const Followed& followed, std::span<const ObjectClass> classes) {
  if (classes.empty()) return Admission::taken;
  const ObjectClass kind = followed.track.classification.kind;
  // For want of a look it may be anything, and an overload must not silence an alarm.
  const bool taken =
      std::ranges::count(classes, kind) > 0 || (kind == ObjectClass::unknown && !followed.examined);
  if (followed.pending)
    return taken ? Admission::taken_unless_recognised : Admission::refused_unless_recognised;
  return taken ? Admission::taken : Admission::refused;
}

}  // namespace ocelli

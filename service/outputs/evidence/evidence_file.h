#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "vision/time.h"

namespace ocelli {

namespace v1 {
class Event;
}

// An event. Keys are in the order of the log, which no clock upsets. The time tells an event from one with
// the same number in a database that was replaced since.
struct EvidenceKey {
  std::int64_t sequence = 0;
  std::int64_t time_us = 0;

  auto operator<=>(const EvidenceKey&) const = default;
};

EvidenceKey evidence_key(const v1::Event& event);

// Files give their times in microseconds since 1970.
inline std::int64_t to_us(UtcTime time) {
  return std::chrono::floor<MediaTime>(time.time_since_epoch()).count();
}

inline UtcTime from_us(std::int64_t microseconds) {
  return UtcTime(MediaTime(microseconds));
}

// The notes each hold an EvidenceNote. No file ever changes under its name, which backups rely on.
enum class EvidenceFormat {
  jpeg,
  mp4,  // a whole clip, as the next is. Only format 1 made these
  quicktime,
  picture_note,  // beside a picture that is the main stream's, or falls short
  no_picture_note,
  open_note,  // of a clip that is being recorded
  clip_note,
  no_clip_note,
  segment,
};

// All that the name of a file of evidence says.
struct EvidenceFile {
  // Of a segment, the newest event as it was written, and the time of its first picture.
  EvidenceKey key;
  EvidenceFormat format = EvidenceFormat::jpeg;
  std::int64_t end_us = 0;  // only of a segment, like the next
  std::string camera;

  // Empty for any name that name() does not give.
  static std::optional<EvidenceFile> named(std::string_view name);
  std::string name() const;
  auto operator<=>(const EvidenceFile&) const = default;
};

}  // namespace ocelli

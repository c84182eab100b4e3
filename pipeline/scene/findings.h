#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "pipeline/scene/armed.h"
#include "vision/settings.h"

namespace ocelli {

struct Track {
  std::int64_t id = 0;  // counted from 1 for each camera
  Box box;              // in source pixels
  Classification classification;

  bool operator==(const Track&) const = default;
};

struct Crossings {
  std::int64_t forward = 0;
  std::int64_t backward = 0;
  ByClass<std::int64_t> forward_by_class;
  ByClass<std::int64_t> backward_by_class;

  bool operator==(const Crossings&) const = default;
};

// Something to count that no LINE_CROSSED event tells of: a crossing that raised none, or a visit that began.
struct Counted {
  enum class Kind { forward, backward, visit };

  Kind kind = Kind::forward;
  std::string place;  // the id of the line or zone
  ObjectClass object = ObjectClass::unknown;

  bool operator==(const Counted&) const = default;
};

// The tracks inside one zone, by class.
using Occupants = std::array<int, object_class_names.size()>;

enum class TamperKind { covered, defocused, moved };

// Of the tracks that have lasted a second while there was a detector, since the camera was added.
struct TrackCounts {
  std::uint64_t tracks = 0;
  std::uint64_t looked_at = 0;   // within that second
  std::uint64_t classified = 0;  // likewise
};

// What a camera's scene holds now.
struct SceneStatus {
  Armed armed;
  std::optional<TamperKind> tampering;
  std::map<std::string, Crossings> crossings;  // by line, since the camera was added
  std::map<std::string, int> occupancy;        // tracks inside, by zone
  std::map<std::string, ByClass<int>> occupancy_by_class;
  TrackCounts tracks;
};

// Where a camera has seen motion.
struct Activity {
  Size size;                 // in cells, which cover the picture
  std::vector<float> cells;  // row by row, the share of the time for which each held foreground
  Seconds observed{};
  std::vector<Polygon> suggested_ignore;
};

}  // namespace ocelli

#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "vision/settings.h"

namespace ocelli {

struct Track {
  std::int64_t id = 0;  // counted from 1 for each camera
  Box box;              // in source pixels

  bool operator==(const Track&) const = default;
};

struct Crossings {
  std::int64_t forward = 0;
  std::int64_t backward = 0;

  bool operator==(const Crossings&) const = default;
};

enum class TamperKind { covered, defocused, moved };

// What a camera's scene holds now.
struct SceneStatus {
  bool armed = true;
  std::optional<TamperKind> tampering;
  std::map<std::string, Crossings> crossings;  // by line, since the camera was added
  std::map<std::string, int> occupancy;        // tracks inside, by zone
};

// Where a camera has seen motion.
struct Activity {
  Size size;                 // in cells, which cover the picture
  std::vector<float> cells;  // row by row, the share of the time for which each held foreground
  Seconds observed{};
  std::vector<Polygon> suggested_ignore;
};

}  // namespace ocelli

#pragma once

#include <array>
#include <cstdint>
#include <utility>
#include <vector>

#include "vision/object_class.h"
#include "vision/time.h"

// What a camera's search record holds. Its sizes and units are part of the stored format.
namespace ocelli::search {

inline constexpr int grid_side = 32;   // cells across and down, whatever the picture's shape
inline constexpr int fine_side = 256;  // likewise, of the units of a track's box
inline constexpr int units_per_cell = fine_side / grid_side;
inline constexpr int ticks_per_second = 10;
// A track that is unseen for longer is taken for a new one, and nothing is assumed of its way meanwhile.
inline constexpr std::int64_t track_memory_seconds = 10;
inline constexpr std::int64_t end_of_time = std::int64_t{1} << 40;

// The second that holds a time, and the first that starts at or after it. Any time will do.
std::int64_t second_of(UtcTime time);
std::int64_t second_from(UtcTime time);

// In seconds since 1970, without its end.
struct Period {
  std::int64_t start = 0;
  std::int64_t end = 0;

  bool holds(std::int64_t second) const { return start <= second && second < end; }
  bool meets(Period other) const { return start < other.end && other.start < end; }
  bool operator==(const Period&) const = default;
};

// A word for each row, with the leftmost cell in its lowest bit.
using Cells = std::array<std::uint32_t, grid_side>;

// The cells that a blob's box reached in any frame of one second.
struct Foreground {
  std::int64_t second = 0;
  Cells cells{};

  bool operator==(const Foreground&) const = default;
};

// The first and the last unit that a box reaches on each axis.
struct FineBox {
  std::uint8_t left = 0;
  std::uint8_t top = 0;
  std::uint8_t right = 0;
  std::uint8_t bottom = 0;

  bool operator==(const FineBox&) const = default;
};

// The most that any side has moved.
int distance(FineBox from, FineBox to);

struct Step {
  std::int64_t tick = 0;  // since 1970
  FineBox box;

  std::int64_t second() const { return tick / ticks_per_second; }
  bool operator==(const Step&) const = default;
};

// A part of one track's way.
struct Trail {
  // The tick at which it was first seen, and its id, which alone would repeat after a restart.
  using Key = std::pair<std::int64_t, std::int64_t>;

  Key key;
  ObjectClass kind = ObjectClass::unknown;
  std::vector<Step> steps;  // at least one

  bool operator==(const Trail&) const = default;
};

// What one camera saw in some time.
struct Sightings {
  std::vector<Period> watched;
  std::vector<Foreground> foreground;
  std::vector<Trail> trails;

  bool empty() const { return watched.empty() && foreground.empty() && trails.empty(); }
  // It must not be empty.
  Period extent() const;

  // `later` was recorded later, whatever its clock said. The result needs tidy().
  void append(Sightings later);
  // Sorts all by time, and joins what overlaps or repeats. A track takes the latest class that it had.
  void tidy();
  // As if the camera had not been watching then.
  void erase(Period period);

  bool operator==(const Sightings&) const = default;
};

}  // namespace ocelli::search

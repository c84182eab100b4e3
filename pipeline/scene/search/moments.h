#pragma once

#include <functional>
#include <vector>

#include "pipeline/scene/search/sightings.h"
#include "vision/settings.h"

// Finding the moments at which something was in a region.
namespace ocelli::search {

// A moment goes on over this many seconds in which nothing was there.
inline constexpr std::int64_t longest_lull_seconds = 3;
// One that goes on and on is cut into parts of this length, or of the least that was asked for. None is cut
// so that less than the shortest rest, or than that least, is left over.
inline constexpr std::int64_t part_seconds = 120;
inline constexpr std::int64_t shortest_rest_seconds = 30;
inline constexpr std::size_t most_paths = 16;
inline constexpr std::size_t most_points = 32;
// A page ends early once it has covered this time, or has this many gaps.
inline constexpr std::int64_t page_seconds = std::int64_t{7} * 86'400;
inline constexpr std::size_t page_gaps = 1000;

struct Privacy {
  std::vector<Polygon> areas;
  std::int64_t until = end_of_time;  // they hide what was seen before this second
};

struct Query {
  Polygon region;  // empty is the whole picture
  Period period;
  std::vector<ObjectClass> classes;  // empty takes all foreground
  std::int64_t least_seconds = 0;
  std::vector<Privacy> privacy;
  std::size_t limit = 100;
  std::int64_t now = end_of_time;  // what has yet to be seen is no gap
};

struct Path {
  std::int64_t track = 0;
  ObjectClass kind = ObjectClass::unknown;
  std::vector<Point> points;

  bool operator==(const Path&) const = default;
};

struct Moment {
  Period period;
  std::int64_t peak = 0;
  double peak_share = 0;
  std::vector<Path> paths;  // those that were there for longest come first

  bool operator==(const Moment&) const = default;
};

struct Page {
  std::vector<Moment> moments;
  std::vector<Period> not_watched;
  std::int64_t end = 0;  // the same query from here on gives the rest
};

// Gives all that the camera saw in a period, tidy, and maybe more. It may throw to end the search.
using Source = std::function<Sightings(Period)>;

Page find_moments(const Query& query, const Source& source);

}  // namespace ocelli::search

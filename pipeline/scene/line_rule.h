#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "pipeline/scene/event.h"
#include "pipeline/scene/tracker.h"

namespace ocelli {

// Counts the tracks that cross one camera's lines. Events are copies of `now`, which names the camera and the
// frame. One thread at a time.
class LineRule {
 public:
  // Disarmed, it only counts.
  void observe(const Event& now, std::span<const Followed> tracks, std::span<const LineSettings> lines,
               bool armed, std::vector<Event>& events);
  // The tracks are gone, and nothing is known of where they went. The counts stay.
  void interrupt();

  Crossings crossings(const std::string& line) const;

 private:
  // One track's way about one line.
  struct Path {
    Track track;
    Point foot;
    bool beyond = false;   // it is counted as being on the side to which `forward` leads
    bool through = false;  // it last changed sides between the line's ends, not around them
  };
  struct LineState {
    LineSettings line;
    Crossings counts;
    std::vector<Path> paths;
  };

  static void follow(const Event& now, LineState& state, std::span<const Followed> tracks, bool redrawn,
                     std::vector<Event>& events);
  static void settle(const Event& now, LineState& state, Path& path, std::vector<Event>& events);

  std::map<std::string, LineState> lines_;  // by line
};

}  // namespace ocelli

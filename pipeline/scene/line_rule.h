#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "pipeline/scene/event.h"
#include "pipeline/scene/followed.h"

namespace ocelli {

// Counts the tracks that cross one camera's lines. Events are copies of `now`, which names the camera and the
// frame. One thread at a time.
class LineRule {
 public:
  // Disarmed, it only counts.
  void observe(const Event& now, std::span<const Followed> tracks, std::span<const LineSettings> lines,
               bool armed, std::vector<Event>& events);
  // The tracks are gone, and nothing is known of where they went. The counts stay.
  void interrupt(const Event& now, std::vector<Event>& events);

  Crossings crossings(const std::string& line) const;
  // Moves the crossings that raised no event to `tallies`.
  void hand_over(std::vector<Counted>& tallies);

 private:
  // One track's way about one line.
  struct Path {
    Track track;
    Point foot;
    bool beyond = false;   // it is counted as being on the side to which `forward` leads
    bool through = false;  // it last changed sides between the line's ends, not around them
    Admission admission = Admission::taken;
  };
  // One that is not counted yet, since its track's class is not, or not yet, one of the line's.
  struct Crossing {
    Track track;
    Direction direction = Direction::forward;
    MediaTime offset{};
    Admission admission = Admission::taken;
  };
  struct LineState {
    LineSettings line;
    Crossings counts;
    std::vector<Path> paths;
    std::vector<Crossing> waiting;
  };

  static void follow(const Event& now, LineState& state, std::span<const Followed> tracks, bool redrawn);
  static void settle(const Event& now, LineState& state, Path& path);
  void admit(const Event& now, LineState& state, std::span<const Followed> tracks,
             std::vector<Event>& events);

  std::map<std::string, LineState> lines_;  // by line
  std::vector<Counted> unreported_;
  bool armed_ = true;
};

}  // namespace ocelli

#pragma once

#include <span>
#include <string>
#include <vector>

#include "pipeline/scene/armed.h"
#include "pipeline/scene/cooldown.h"
#include "pipeline/scene/event.h"
#include "pipeline/scene/followed.h"

namespace ocelli {

// Counts the tracks that cross one camera's lines. Events are copies of `now`, which names the camera and the
// frame. One thread at a time.
class LineRule {
 public:
  // Takes these lines from now on. One that was edited or renamed keeps its counts and its cooldown.
  void redraw(const std::vector<LineSettings>& lines);
  // A line that is disarmed only counts.
  void observe(const Event& now, std::span<const Followed> tracks, const Armed& armed,
               std::vector<Event>& events);
  // The tracks are gone, and nothing is known of where they went. The counts stay.
  void interrupt(const Event& now, std::vector<Event>& events);

  // Of `lines[index]`, also before those have been taken.
  Crossings crossings(const std::vector<LineSettings>& lines, std::size_t index) const;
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
    Crossings counts;
    std::vector<Path> paths;
    std::vector<Crossing> waiting;
    Cooldown cooldown;
    bool redrawn = true;  // since the latest frame
    bool armed = true;
  };

  static void follow(const Event& now, const LineSettings& line, LineState& state,
                     std::span<const Followed> tracks);
  static void settle(const Event& now, const LineSettings& line, LineState& state, Path& path);
  void admit(const Event& now, const LineSettings& line, LineState& state, std::span<const Followed> tracks,
             std::vector<Event>& events);

  std::vector<LineSettings> lines_;
  std::vector<LineState> states_;  // one for each of those
  std::vector<Counted> unreported_;
};

}  // namespace ocelli

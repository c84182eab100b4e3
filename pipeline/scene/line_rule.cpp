#include "pipeline/scene/line_rule.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace ocelli {
namespace {

// A track has crossed once it is past the line by this share of its box's shorter side. The outline of what
// stands on a line wavers by less.
constexpr double margin = 0.25;

// Positive to the left of the way from `from` to `to`, as one who walks it on the screen has it.
double side(Point from, Point to, Point point) {
  return (point.x - from.x) * (to.y - from.y) - (point.y - from.y) * (to.x - from.x);
}

bool is_beyond(const LineSettings& line, Point point) {
  return side(line.start, line.end, point) > 0;
}

double distance_pixels(const LineSettings& line, Point point, Size picture) {
  const double length =
      std::hypot((line.end.x - line.start.x) * picture.width, (line.end.y - line.start.y) * picture.height);
  return std::abs(side(line.start, line.end, point)) * static_cast<double>(picture.pixels()) / length;
}

}  // namespace

void LineRule::observe(const Event& now, std::span<const Followed> tracks,
                       std::span<const LineSettings> lines, bool armed, std::vector<Event>& events) {
  std::erase_if(lines_, [&](const auto& known) {
    return std::ranges::find(lines, known.first, &LineSettings::id) == lines.end();
  });
  armed_ = armed;
  for (const LineSettings& line : lines) {
    LineState& state = lines_[line.id];
    // A line that is drawn or moved has not been crossed by those whom it passes.
    const bool redrawn = state.line.start != line.start || state.line.end != line.end;
    if (redrawn) state.paths.clear();
    if (state.line != line) state.line = line;
    follow(now, state, tracks, redrawn);
    admit(now, state, tracks, events);
  }
}

void LineRule::follow(const Event& now, LineState& state, std::span<const Followed> tracks, bool redrawn) {
  const LineSettings& line = state.line;
  std::erase_if(state.paths, [&](Path& path) {
    if (find_track(tracks, path.track.id)) return false;
    // Next to a door or the picture's edge, it may never get past the margin.
    settle(now, state, path);
    return true;
  });
  for (const Followed& followed : tracks) {
    const Track& track = followed.track;
    auto path = std::ranges::find(state.paths, track.id, [](const Path& each) { return each.track.id; });
    if (path == state.paths.end()) {
      const Point origin = redrawn ? followed.foot : followed.first_foot;
      path = state.paths.insert(path, {track, origin, is_beyond(line, origin)});
    }
    path->track.classification = track.classification;
    path->admission = admission_of(followed, line.classes);
    if (!followed.in_sight) continue;
    const Point foot = followed.foot;
    if (is_beyond(line, foot) != is_beyond(line, path->foot)) {
      path->through = side(path->foot, foot, line.start) * side(path->foot, foot, line.end) <= 0;
    }
    path->track = track;
    path->foot = foot;
    if (is_beyond(line, foot) != path->beyond && distance_pixels(line, foot, now.source_size) >=
                                                     margin * std::min(track.box.width, track.box.height)) {
      settle(now, state, *path);
    }
  }
}

void LineRule::settle(const Event& now, LineState& state, Path& path) {
  if (is_beyond(state.line, path.foot) == path.beyond) return;
  path.beyond = !path.beyond;
  if (!path.through) return;
  state.waiting.push_back(
      {path.track, path.beyond ? Direction::forward : Direction::backward, now.offset, path.admission});
}

void LineRule::admit(const Event& now, LineState& state, std::span<const Followed> tracks,
                     std::vector<Event>& events) {
  std::erase_if(state.waiting, [&](Crossing& crossing) {
    const Followed* followed = find_track(tracks, crossing.track.id);
    if (followed) {
      crossing.track.classification = followed->track.classification;
      crossing.admission = admission_of(*followed, state.line.classes);
    } else if (crossing.admission == Admission::taken_unless_recognised) {
      crossing.admission = Admission::taken;
    }
    // One who crosses as they come into view may be recognised only a moment later.
    if (crossing.admission != Admission::taken) return !followed || now.offset - crossing.offset > class_wait;

    const bool forward = crossing.direction == Direction::forward;
    Crossings& counts = state.counts;
    ++(forward ? counts.forward : counts.backward);
    ++(forward ? counts.forward_by_class : counts.backward_by_class)[crossing.track.classification.kind];
    if (armed_ && (state.line.direction == Direction::both || state.line.direction == crossing.direction)) {
      Event& event = events.emplace_back(now);
      event.type = EventType::line_crossed;
      event.place = state.line.id;
      event.track = crossing.track;
      event.direction = crossing.direction;
      event.crossings = counts;
    } else {
      unreported_.push_back({forward ? Counted::Kind::forward : Counted::Kind::backward, state.line.id,
                             crossing.track.classification.kind});
    }
    return true;
  });
}

void LineRule::interrupt(const Event& now, std::vector<Event>& events) {
  for (auto& [id, state] : lines_) {
    state.paths.clear();
    admit(now, state, {}, events);
  }
}

void LineRule::hand_over(std::vector<Counted>& tallies) {
  std::ranges::move(std::exchange(unreported_, {}), std::back_inserter(tallies));
}

Crossings LineRule::crossings(const std::string& line) const {
  const auto found = lines_.find(line);
  return found == lines_.end() ? Crossings{} : found->second.counts;
}

}  // namespace ocelli

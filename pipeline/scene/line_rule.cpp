#include "pipeline/scene/line_rule.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "pipeline/scene/redrawing.h"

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

void LineRule::redraw(const std::vector<LineSettings>& lines) {
  std::vector<LineState> states(lines.size());
  for (std::size_t i = 0; i < lines.size(); ++i) {
    const auto before = predecessor(lines_, lines, i);
    if (!before) continue;
    states[i] = std::move(states_[*before]);
    if (same_outline(lines_[*before], lines[i])) continue;
    // A line that is drawn or moved has not been crossed by those whom it passes.
    states[i].paths.clear();
    states[i].redrawn = true;
  }
  lines_ = lines;
  states_ = std::move(states);
}

void LineRule::observe(const Event& now, std::span<const Followed> tracks, const Armed& armed,
                       std::vector<Event>& events) {
  for (std::size_t i = 0; i < lines_.size(); ++i) {
    LineState& state = states_[i];
    state.armed = armed.line(i);
    if (!state.armed) state.cooldown.reset();
    follow(now, lines_[i], state, tracks);
    admit(now, lines_[i], state, tracks, events);
  }
}

void LineRule::follow(const Event& now, const LineSettings& line, LineState& state,
                      std::span<const Followed> tracks) {
  const bool redrawn = std::exchange(state.redrawn, false);
  std::erase_if(state.paths, [&](Path& path) {
    if (find_track(tracks, path.track.id)) return false;
    // Next to a door or the picture's edge, it may never get past the margin.
    settle(now, line, state, path);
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
      settle(now, line, state, *path);
    }
  }
}

void LineRule::settle(const Event& now, const LineSettings& line, LineState& state, Path& path) {
  if (is_beyond(line, path.foot) == path.beyond) return;
  path.beyond = !path.beyond;
  if (!path.through) return;
  state.waiting.push_back(
      {path.track, path.beyond ? Direction::forward : Direction::backward, now.offset, path.admission});
}

void LineRule::admit(const Event& now, const LineSettings& line, LineState& state,
                     std::span<const Followed> tracks, std::vector<Event>& events) {
  std::erase_if(state.waiting, [&](Crossing& crossing) {
    const Followed* followed = find_track(tracks, crossing.track.id);
    if (followed) {
      crossing.track.classification = followed->track.classification;
      crossing.admission = admission_of(*followed, line.classes);
    } else if (crossing.admission == Admission::taken_unless_recognised) {
      crossing.admission = Admission::taken;
    }
    // One who crosses as they come into view may be recognised only a moment later.
    if (crossing.admission != Admission::taken) return !followed || now.offset - crossing.offset > class_wait;

    const bool forward = crossing.direction == Direction::forward;
    Crossings& counts = state.counts;
    ++(forward ? counts.forward : counts.backward);
    ++(forward ? counts.forward_by_class : counts.backward_by_class)[crossing.track.classification.kind];
    const bool wanted = line.direction == Direction::both || line.direction == crossing.direction;
    if (state.armed && wanted && state.cooldown.take(now.offset, line.cooldown)) {
      Event& event = events.emplace_back(now);
      event.type = EventType::line_crossed;
      event.place = line.id;
      event.track = crossing.track;
      event.direction = crossing.direction;
      event.crossings = counts;
    } else {
      unreported_.push_back({forward ? Counted::Kind::forward : Counted::Kind::backward, line.id,
                             crossing.track.classification.kind});
    }
    return true;
  });
}

void LineRule::interrupt(const Event& now, std::vector<Event>& events) {
  for (std::size_t i = 0; i < lines_.size(); ++i) {
    states_[i].paths.clear();
    admit(now, lines_[i], states_[i], {}, events);
  }
}

void LineRule::hand_over(std::vector<Counted>& tallies) {
  std::ranges::move(unreported_, std::back_inserter(tallies));
  unreported_.clear();
}

Crossings LineRule::crossings(const std::vector<LineSettings>& lines, std::size_t index) const {
  const auto known = predecessor(lines_, lines, index);
  return known ? states_[*known].counts : Crossings{};
}

}  // namespace ocelli

#include "pipeline/scene/search/visitors.h"

#include <algorithm>

namespace ocelli::search {
namespace {

FineBox between(FineBox from, FineBox to, int part, int parts) {
  const auto unit = [&](int a, int b) {
    return static_cast<std::uint8_t>((a * (parts - part) + b * part) / parts);
  };
  return {unit(from.left, to.left), unit(from.top, to.top), unit(from.right, to.right),
          unit(from.bottom, to.bottom)};
}

FineBox around(FineBox a, FineBox b) {
  return {std::min(a.left, b.left), std::min(a.top, b.top), std::max(a.right, b.right),
          std::max(a.bottom, b.bottom)};
}

// The middle of its last row of units.
Point foot_of(FineBox box) {
  return {(box.left + box.right + 1) / 2.0 / fine_side, (box.bottom + 0.5) / fine_side};
}

}  // namespace

std::vector<Presence> presence_of(const Trail& trail, const SearchedArea& area) {
  std::vector<Presence> found;
  const Step* before = &trail.steps.front();
  for (const Step& to : trail.steps) {
    const Step from = to.tick - before->tick <= track_memory_seconds * ticks_per_second ? *before : to;
    before = &to;
    if (!area.meets(around(from.box, to.box))) continue;
    const int way = distance(from.box, to.box);
    const auto ticks = static_cast<int>(to.tick - from.tick);
    const bool moving = way >= units_per_cell;
    const int parts = std::max({way, ticks, 1});  // so that no unit and no tick is passed over
    for (int part = 0; part <= parts; ++part) {
      const std::int64_t second = (from.tick + ticks * part / parts) / ticks_per_second;
      const bool known = !found.empty() && found.back().second == second;
      if ((known && (found.back().moving || !moving)) || !area.meets(between(from.box, to.box, part, parts)))
        continue;
      if (!known) found.push_back({second});
      found.back().moving = moving;
    }
  }
  return found;
}

void Visitors::add(const Trail& trail, Period window, const std::vector<std::int64_t>& seconds,
                   const SearchedArea& area) {
  if (seconds.empty()) return;
  Visitor& visitor = visitors_[trail.key];
  visitor.kind = trail.kind;
  visitor.seconds.insert(visitor.seconds.end(), seconds.begin(), seconds.end());
  const Period near{window.start - 1, window.end + 1};
  for (const Step& step : trail.steps) {
    const bool is_new = visitor.feet.empty() || step.tick > visitor.feet.back().tick;
    if (is_new && near.holds(step.second()) && !area.hides(foot_of(step.box)))
      visitor.feet.push_back({step.tick, foot_of(step.box)});
  }
}

std::vector<Path> Visitors::paths(Period moment) const {
  std::vector<std::pair<std::int64_t, const decltype(visitors_)::value_type*>> stays;
  for (const auto& entry : visitors_) {
    const auto& seconds = entry.second.seconds;
    if (!moment.meets({seconds.front(), seconds.back() + 1})) continue;
    const auto stay =
        std::ranges::lower_bound(seconds, moment.end) - std::ranges::lower_bound(seconds, moment.start);
    if (stay > 0) stays.emplace_back(stay, &entry);
  }
  std::ranges::stable_sort(stays, std::greater(), [](const auto& stay) { return stay.first; });
  stays.resize(std::min(stays.size(), most_paths));

  std::vector<Path> paths;
  for (const auto& stay : stays) {
    const auto& [key, visitor] = *stay.second;
    Path& path = paths.emplace_back(Path{key.second, visitor.kind});
    // With a second on either side, which shows where it came from and went to.
    const auto from = [&feet = visitor.feet](std::int64_t second) {
      return std::ranges::lower_bound(feet, second * ticks_per_second, {}, &Foot::tick);
    };
    const std::span feet(from(moment.start - 1), from(moment.end + 1));
    const std::size_t count = std::min(feet.size(), most_points);
    for (std::size_t i = 0; i < count; ++i)
      path.points.push_back(feet[i * (feet.size() - 1) / std::max<std::size_t>(count - 1, 1)].point);
  }
  return paths;
}

void Visitors::forget_before(std::int64_t second) {
  std::erase_if(visitors_, [&](const auto& entry) { return entry.second.seconds.back() < second; });
}

}  // namespace ocelli::search

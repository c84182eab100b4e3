#include "pipeline/scene/search/sightings.h"

#include <algorithm>
#include <cstdlib>
#include <iterator>

namespace ocelli::search {
namespace {

template <typename Item>
void move_to_end(std::vector<Item>& from, std::vector<Item>& to) {
  to.insert(to.end(), std::make_move_iterator(from.begin()), std::make_move_iterator(from.end()));
}

// `absorb` is given each item with the one that is kept before it, and says whether that has taken it in.
template <typename Item, typename Key, typename Absorb>
void sort_and_join(std::vector<Item>& items, Key key, Absorb absorb) {
  if (items.empty()) return;
  if (!std::ranges::is_sorted(items, {}, key)) std::ranges::stable_sort(items, {}, key);
  auto kept = items.begin();
  for (auto each = kept + 1; each != items.end(); ++each) {
    if (!absorb(*kept, *each) && ++kept != each) *kept = std::move(*each);
  }
  items.erase(kept + 1, items.end());
}

}  // namespace

std::int64_t second_of(UtcTime time) {
  const auto [whole, rest] = std::div(time.time_since_epoch().count(), UtcTime::period::den);
  return whole - (rest < 0 ? 1 : 0);
}

std::int64_t second_from(UtcTime time) {
  return second_of(time) + (time.time_since_epoch().count() % UtcTime::period::den != 0 ? 1 : 0);
}

int distance(FineBox from, FineBox to) {
  return std::max({std::abs(to.left - from.left), std::abs(to.top - from.top),
                   std::abs(to.right - from.right), std::abs(to.bottom - from.bottom)});
}

Period Sightings::extent() const {
  Period all{end_of_time, 0};
  const auto reach = [&](std::int64_t start, std::int64_t end) {
    all = {std::min(all.start, start), std::max(all.end, end)};
  };
  for (const Period period : watched) reach(period.start, period.end);
  for (const Foreground& each : foreground) reach(each.second, each.second + 1);
  for (const Trail& trail : trails) {
    for (const Step& step : trail.steps) reach(step.second(), step.second() + 1);
  }
  return all;
}

void Sightings::append(Sightings later) {
  move_to_end(later.watched, watched);
  move_to_end(later.foreground, foreground);
  move_to_end(later.trails, trails);
}

void Sightings::tidy() {
  sort_and_join(watched, &Period::start, [](Period& kept, Period next) {
    if (next.start > kept.end) return false;
    kept.end = std::max(kept.end, next.end);
    return true;
  });
  sort_and_join(foreground, &Foreground::second, [](Foreground& kept, const Foreground& next) {
    if (next.second != kept.second) return false;
    for (int row = 0; row < grid_side; ++row) kept.cells[row] |= next.cells[row];
    return true;
  });
  sort_and_join(trails, &Trail::key, [](Trail& kept, Trail& next) {
    if (next.key != kept.key) return false;
    if (next.kind != ObjectClass::unknown) kept.kind = next.kind;
    move_to_end(next.steps, kept.steps);
    return true;
  });
  for (Trail& trail : trails)
    sort_and_join(trail.steps, &Step::tick, [](Step kept, Step next) { return kept.tick == next.tick; });
}

void Sightings::erase(Period period) {
  if (period.start >= period.end) return;
  for (const Period each : std::exchange(watched, {})) {
    if (each.start < period.start) watched.push_back({each.start, std::min(each.end, period.start)});
    if (each.end > period.end) watched.push_back({std::max(each.start, period.end), each.end});
  }
  std::erase_if(foreground, [&](const Foreground& each) { return period.holds(each.second); });
  for (Trail& trail : trails)
    std::erase_if(trail.steps, [&](Step step) { return period.holds(step.second()); });
  std::erase_if(trails, [](const Trail& trail) { return trail.steps.empty(); });
}

}  // namespace ocelli::search

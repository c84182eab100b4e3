#include "pipeline/scene/search/moments.h"

#include <algorithm>
#include <optional>

#include "pipeline/scene/search/observer.h"
#include "pipeline/scene/search/visitors.h"

namespace ocelli::search {
namespace {

// A search holds only one window of the record at a time.
constexpr std::int64_t window_seconds = 3600;
// A track that is still unknown at a window's end is followed on, in steps, to see if it gets a class.
constexpr std::int64_t look_ahead_seconds = 3600;
constexpr std::int64_t look_ahead_step = 300;

// `seen` is complete up to `horizon`.
void add_later_classes(Sightings& seen, std::int64_t horizon, const Source& source) {
  const auto goes_on = [&](const Trail& trail) {
    return trail.kind == ObjectClass::unknown &&
           trail.steps.back().second() + track_memory_seconds + 1 >= horizon;
  };
  std::vector<Trail*> open;
  for (Trail& trail : seen.trails) {
    if (goes_on(trail)) open.push_back(&trail);
  }
  for (const std::int64_t last = horizon + look_ahead_seconds; !open.empty() && horizon < last;) {
    const Sightings later = source({horizon - track_memory_seconds - 1, horizon + look_ahead_step});
    horizon += look_ahead_step;
    std::erase_if(open, [&](Trail* trail) {
      const auto same = std::ranges::lower_bound(later.trails, trail->key, {}, &Trail::key);
      if (same == later.trails.end() || same->key != trail->key) return true;
      trail->kind = same->kind;
      return !goes_on(*same);
    });
  }
}

// Makes one page.
class Finder {
 public:
  Finder(const Query& query, const Source& source) : query_(query), source_(source) {}

  Page find() {
    const auto [start, end] = query_.period;
    std::int64_t reached = start;
    const auto unfinished = [&] { return run_.empty() ? reached : run_.front().second; };
    while (reached < end && !overfull()) {
      const bool enough = reached - start >= page_seconds || page_.not_watched.size() >= page_gaps;
      if (enough && unfinished() > start) break;
      const Period window = window_from(reached);
      scan(window);
      reached = window.end;
      if (!run_.empty() && (reached == end || !joins(reached))) close(run_.size());
      visitors_.forget_before(unfinished());
    }
    page_.end = overfull() ? page_.moments[query_.limit].period.start : unfinished();
    if (overfull()) page_.moments.resize(query_.limit);
    trim_gaps();
    return std::move(page_);
  }

 private:
  struct Hit {
    std::int64_t second = 0;
    double share = 0;
  };
  struct Second {
    bool watched = false;
    bool hit = false;
    double share = 0;
  };

  bool overfull() const { return page_.moments.size() > query_.limit; }
  bool joins(std::int64_t second) const { return second - run_.back().second <= longest_lull_seconds + 1; }

  // The same privacy areas hold throughout a window, and `area_` is brought up to date with them.
  Period window_from(std::int64_t start) {
    if (start >= area_until_) {
      std::vector<Polygon> areas;
      area_until_ = query_.period.end;
      for (const Privacy& privacy : query_.privacy) {
        if (privacy.until <= start) continue;
        areas.insert(areas.end(), privacy.areas.begin(), privacy.areas.end());
        area_until_ = std::min(area_until_, privacy.until);
      }
      area_.emplace(query_.region, areas);
    }
    return {start, std::min(start + window_seconds, area_until_)};
  }

  void scan(Period window) {
    const Period around{window.start - track_memory_seconds, window.end + track_memory_seconds};
    Sightings seen = source_(around);
    add_later_classes(seen, around.end, source_);
    for (std::int64_t time = window.start; const Second& second : judge(seen, window)) {
      if (overfull()) return;
      if (second.hit) add({time, second.share});
      if (!second.watched) add_gap(time);
      ++time;
    }
  }

  // Each second of the window. It also notes the tracks that were in the area.
  std::vector<Second> judge(const Sightings& seen, Period window) {
    std::vector<Second> seconds(window.end - window.start);
    const auto at = [&](std::int64_t second) -> Second& { return seconds[second - window.start]; };
    const auto counts = [&](std::int64_t second) { return window.holds(second) && at(second).watched; };
    for (const Period period : seen.watched) {
      for (auto each = std::max(period.start, window.start); each < std::min(period.end, window.end); ++each)
        at(each).watched = true;
    }
    const bool by_class = !query_.classes.empty();
    for (const Foreground& each : seen.foreground) {
      if (!counts(each.second)) continue;
      at(each.second).share = area_->share(each.cells);
      at(each.second).hit = !by_class && at(each.second).share > 0;
    }
    for (const Trail& trail : seen.trails) {
      if (by_class && std::ranges::count(query_.classes, trail.kind) == 0) continue;
      std::vector<std::int64_t> there;
      for (const Presence presence : presence_of(trail, *area_)) {
        if (!counts(presence.second)) continue;
        there.push_back(presence.second);
        // The detector follows a parked car for hours, which would drown all that moves near it.
        if (by_class || presence.moving) at(presence.second).hit = true;
      }
      visitors_.add(trail, window, there, *area_);
    }
    return seconds;
  }

  void add(Hit hit) {
    if (!run_.empty() && !joins(hit.second)) close(run_.size());
    run_.push_back(hit);
    const std::int64_t part_end = run_.front().second + std::max(part_seconds, query_.least_seconds);
    const auto last = std::ranges::lower_bound(run_, part_end - 1, {}, &Hit::second);
    if (run_.end() - last > 1 &&
        hit.second + 1 - last[1].second >= std::max(shortest_rest_seconds, query_.least_seconds))
      close(last + 1 - run_.begin());
  }

  // Makes a moment of the first hits of the run.
  void close(std::size_t count) {
    const auto hits = std::span(run_).first(count);
    const Period period{hits.front().second, hits.back().second + 1};
    const Hit peak = *std::ranges::max_element(hits, {}, &Hit::share);
    if (period.end - period.start >= query_.least_seconds)
      page_.moments.push_back({period, peak.second, peak.share, visitors_.paths(period)});
    run_.erase(run_.begin(), run_.begin() + std::ssize(hits));
  }

  void add_gap(std::int64_t second) {
    auto& gaps = page_.not_watched;
    if (gaps.empty() || gaps.back().end != second) gaps.push_back({second, second});
    ++gaps.back().end;
  }

  // The next frame may yet close a gap that has only just begun.
  void trim_gaps() {
    const std::int64_t first_unsure = std::min(page_.end, query_.now - Observer::longest_pause_seconds);
    std::erase_if(page_.not_watched, [&](Period gap) { return gap.start >= first_unsure; });
    for (Period& gap : page_.not_watched) gap.end = std::min({gap.end, page_.end, query_.now});
  }

  const Query& query_;
  const Source& source_;
  std::optional<SearchedArea> area_;
  std::int64_t area_until_ = query_.period.start;
  Visitors visitors_;
  std::vector<Hit> run_;  // of the moment that is open
  Page page_;
};

}  // namespace

Page find_moments(const Query& query, const Source& source) {
  return Finder(query, source).find();
}

}  // namespace ocelli::search

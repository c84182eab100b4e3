#include "pipeline/scene/tracker.h"

#include <optional>
#include <utility>

#include "pipeline/scene/association.h"

namespace ocelli {
namespace {

constexpr std::size_t max_targets = 2 * max_blobs;

// A new target becomes a track once it has lasted this long, and has gone this many of its sizes.
constexpr double confirm_seconds = 0.15;
constexpr double confirm_travel = 0.2;
constexpr double dropout_seconds = 0.15;  // that it survives until then
constexpr double shown_seconds = 0.5;     // for which a track out of sight is shown where it should be

// Standard deviations of a sighting, in object sizes.
constexpr double whole_error = 0.06;
constexpr double side_error = 0.15;
// A blob whose length differs by more than this share is part of the object, or more than it.
constexpr double length_tolerance = 0.3;
// Time constants of a target's length, for blobs within that tolerance and beyond it.
constexpr double resize_seconds = 0.3;
constexpr double doubtful_resize_seconds = 1;
constexpr double hidden_cover = 0.7;  // of a target by another, past which nothing shows that both exist

Region region_of(Box box) {
  const auto span = [](double start, double length) { return Span{start, start + length}; };
  return {span(box.x, box.width), span(box.y, box.height)};
}

// Empty outside the picture.
Box box_of(const Region& region, Size picture) {
  const auto pixel = [](double at, int side) {
    return static_cast<int>(std::lround(std::clamp<double>(at, 0, side)));
  };
  const int x = pixel(region.x.low, picture.width);
  const int y = pixel(region.y.low, picture.height);
  return {x, y, pixel(region.x.high, picture.width) - x, pixel(region.y.high, picture.height) - y};
}

// In the middle of a pixel, so that it lies inside a zone that reaches the picture's edge.
Point foot_of(const Region& region, Size picture) {
  const auto share = [](double at, int side) { return std::clamp(at, 0.5, side - 0.5) / side; };
  return {share(region.x.middle(), picture.width), share(region.y.high - 0.5, picture.height)};
}

// `trusted` says that a change of length is real: the object is new, or the picture's edge cuts it.
void follow_alone(Trajectory& trajectory, Span blob, bool trusted, Seconds step) {
  const Span expected = trajectory.span();
  const auto share = [&](double seconds) { return 1 - std::exp(-step.count() / seconds); };
  if (trusted || std::abs(blob.length() - expected.length()) <= length_tolerance * expected.length()) {
    trajectory.resize(blob.length(), trusted ? 1 : share(resize_seconds));
    trajectory.correct(blob.middle(), whole_error);
    return;
  }
  // The end of the blob that is where it should be is taken for the object's own.
  const double low = blob.low - expected.low;
  const double high = blob.high - expected.high;
  trajectory.correct(expected.middle() + (std::abs(low) < std::abs(high) ? low : high), side_error);
  trajectory.resize(blob.length(), share(doubtful_resize_seconds));
  trajectory.confine(blob);
}

// Each end of a group's blob belongs to the member that is outermost there. `group` is where all should be.
void follow_merged(Trajectory& trajectory, Span blob, Span group) {
  const Span expected = trajectory.span();
  const bool lowest = expected.low <= group.low;
  const bool highest = expected.high >= group.high;
  const double low = blob.low - expected.low;
  const double high = blob.high - expected.high;
  if (lowest || highest) {
    const bool by_low = lowest && (!highest || std::abs(low) < std::abs(high));
    trajectory.correct(expected.middle() + (by_low ? low : high), side_error);
  }
  trajectory.confine(blob);
}

}  // namespace

class Tracker::Impl {
 public:
  std::span<const Followed> observe(const FrameReport& frame, const TrackingSettings& settings) {
    step_ = frame.offset - std::exchange(now_, frame.offset);
    analysed_ = frame.shape.to_source({0, 0, frame.shape.analysis().width, frame.shape.analysis().height});
    sightings_.clear();
    for (const Blob& blob : frame.result.blobs) {
      sightings_.push_back({region_of(frame.shape.to_source(blob.box))});
    }
    for (Target& target : targets_) {
      target.x.advance(step_);
      target.y.advance(step_);
    }
    association_.match(targets_, sightings_);
    follow();
    std::erase_if(targets_, [&](const Target& target) { return ended(target, settings); });
    for (const auto& sighting : sightings_) {
      if (sighting.targets > 0 || sighting.fragment || targets_.size() == max_targets) continue;
      const Region& blob = sighting.region;
      targets_.push_back({Trajectory(blob.x), Trajectory(blob.y), blob, blob, now_, now_, now_});
    }
    return report(frame.shape.source);
  }

  void clear() { targets_.clear(); }

 private:
  double since(MediaTime time) const { return Seconds(now_ - time).count(); }

  void follow() {
    groups_.assign(sightings_.size(), std::nullopt);
    for (std::size_t i = 0; i < targets_.size(); ++i) {
      const int index = association_.sighting_of(i);
      if (index == Association::none) continue;
      const Region expected = targets_[i].region();
      groups_[index] = enclosing(groups_[index].value_or(expected), expected);
    }
    for (std::size_t i = 0; i < targets_.size(); ++i) {
      const int index = association_.sighting_of(i);
      if (index == Association::none) continue;
      Target& target = targets_[i];
      const Region& blob = sightings_[index].region;
      if (sightings_[index].targets == 1) {
        const bool is_new = target.id == 0;
        follow_alone(target.x, blob.x, is_new || blob.x.low <= 0 || blob.x.high >= analysed_.width, step_);
        follow_alone(target.y, blob.y, is_new || blob.y.low <= 0 || blob.y.high >= analysed_.height, step_);
      } else {
        follow_merged(target.x, blob.x, groups_[index]->x);
        follow_merged(target.y, blob.y, groups_[index]->y);
      }
      target.seen = now_;
      target.last = target.region();
      if (sightings_[index].targets == 1 || !hidden(i)) target.distinct = now_;
      if (target.id == 0 && confirmed(target)) target.id = ++latest_id_;
    }
  }

  // Behind an older member of its group.
  bool hidden(std::size_t member) const {
    const Region own = targets_[member].region();
    for (std::size_t older = 0; older < member; ++older) {
      if (association_.sighting_of(older) != association_.sighting_of(member)) continue;
      const Region other = targets_[older].region();
      if (shared_area(own, other) > hidden_cover * std::min(own.area(), other.area())) return true;
    }
    return false;
  }

  bool confirmed(const Target& target) const {
    const double travel = std::hypot(target.last.x.middle() - target.first.x.middle(),
                                     target.last.y.middle() - target.first.y.middle());
    return since(target.born) >= confirm_seconds && travel >= confirm_travel * target.last.size();
  }

  bool ended(const Target& target, const TrackingSettings& settings) const {
    if (target.id == 0) return since(target.seen) > dropout_seconds;
    const Box inside = box_of(target.region(), {analysed_.width, analysed_.height});
    return since(target.distinct) > settings.max_unseen.count() || inside.width == 0 || inside.height == 0;
  }

  std::span<const Followed> report(Size picture) {
    followed_.clear();
    for (const Target& target : targets_) {
      if (target.id == 0) continue;
      followed_.push_back({.track = {target.id, box_of(target.region(), picture)},
                           .foot = foot_of(target.last, picture),
                           .first_foot = foot_of(target.first, picture),
                           .in_sight = target.seen == now_,
                           .shown = since(target.seen) <= shown_seconds});
    }
    return followed_;
  }

  std::vector<Target> targets_;  // oldest first
  std::int64_t latest_id_ = 0;
  MediaTime now_{};
  // Of the present frame.
  Seconds step_{};
  Box analysed_;  // the part of the source that shrinking keeps
  std::vector<Association::Sighting> sightings_;
  Association association_;
  std::vector<std::optional<Region>> groups_;  // by sighting, around where its targets should be
  std::vector<Followed> followed_;
};

Tracker::Tracker() : impl_(std::make_unique<Impl>()) {}

Tracker::~Tracker() = default;

std::span<const Followed> Tracker::observe(const FrameReport& frame, const TrackingSettings& settings) {
  return impl_->observe(frame, settings);
}

void Tracker::clear() {
  impl_->clear();
}

}  // namespace ocelli

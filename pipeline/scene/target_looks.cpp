// What a target makes of the detector's looks.

#include <utility>

#include "pipeline/scene/target.h"

namespace ocelli {
namespace {

// The detector's box holds for this long after a find, and for two and a half times the usual gap.
constexpr Seconds box_life{1};
constexpr double box_life_looks = 2.5;
constexpr double min_own_likeness = 0.4;  // of two boxes around one object
constexpr double same_shape = 0.6;
constexpr int lost_misses = 2;  // after which any blob is a better guide than the box
// Of a blob that is a piece of it: the share that lies in its box, and the most of that box that it fills.
constexpr double peek_cover = 0.7;
constexpr double peek_area = 0.5;

constexpr double rest_radius = 0.15;  // in sizes
constexpr Seconds rest_time{1.5};
constexpr Seconds absorption_time{0.5};  // without a blob

// In sizes, by the detector's boxes alone, with foreground to bear them out and without.
constexpr double found_travel = 0.25;
constexpr double unseen_travel = 1;
constexpr int travel_finds = 2;
constexpr Seconds stir_time{0.5};

// End by end.
Region difference(const Region& a, const Region& b) {
  return {{a.x.low - b.x.low, a.x.high - b.x.high}, {a.y.low - b.y.low, a.y.high - b.y.high}};
}

Region centred_on(const Region& place, const Region& box) {
  const auto moved = [](Span to, Span span) {
    return Span{to.middle() - span.length() / 2, to.middle() + span.length() / 2};
  };
  return {moved(place.x, box.x), moved(place.y, box.y)};
}

}  // namespace

Target::Target(const Find& find, const Region& picture, Seconds age)
    : Target(find.box, Appearance::unknown, picture, {}) {
  x_.advance(age);
  y_.advance(age);
  recognition_.find(find.classification, 0);
  blob_.reset();
  found_ = true;
  in_foreground_ = find.in_foreground;
  absorbed_ = !in_foreground_ && is(ObjectClass::vehicle);
}

void Target::note_rest() {
  if (shift(anchor_, last_, picture_) > rest_radius * last_.size() ||
      likeness(anchor_, last_) < min_own_likeness) {
    anchor_ = last_;
    rested_ = {};
    absorbed_ = false;
  }
  if (blob_ || !(absorbed_ || resting())) return;
  // A find that came after the blob had gone shows that the object has not gone with it.
  if (!in_foreground_ && blobless_ >= absorption_time && recognition_.since_found() < blobless_)
    absorbed_ = true;
  x_.halt();
  y_.halt();
}

bool Target::resting() const {
  return recognition_.recognised() && rested_ >= rest_time &&
         recognition_.since_found() + rest_time / 2 < rested_;
}

bool Target::detected() const {
  if (!recognition_.recognised()) return false;
  return absorbed_ || (resting() && recognition_.misses() == 0) ||
         recognition_.since_found() <=
             std::max(box_life, box_life_looks * between_looks_.value_or(Seconds{}));
}

// Behind a sign or a car, the detector loses someone whose head or legs still make a blob. They keep their
// size.
bool Target::peeks_out(const Region& blob) {
  const Region own = region();
  if (!moved_ || !recognition_.recognised() || recognition_.misses() == 0 || cover(blob, own) < peek_cover ||
      blob.area() > peek_area * own.area() || cut(blob.x, picture_.x) || cut(blob.y, picture_.y)) {
    return false;
  }
  x_.carry(blob.x);
  y_.halt();
  note_blob(blob);
  note_sighting();
  return true;
}

// False if the blob is a better guide than the detector's box.
bool Target::carry(const Region& blob) {
  if (likeness(blob, region()) < min_own_likeness) return recognition_.misses() < lost_misses || resting();
  note_blob(blob);
  note_steady();
  const Region bare = difference(blob, margins_);
  if (bare.x.length() > 0 && bare.y.length() > 0 && likeness(bare, region()) >= min_own_likeness) {
    x_.carry(bare.x);
    y_.carry(bare.y);
  } else if (recognition_.misses() > 0) {
    return false;
  }
  note_sighting();
  return true;
}

void Target::stir() {
  stirred_ += step_;
  moved_ = moved_ || stirred_ >= stir_time;
}

void Target::ask() {
  asked_ = {x_, y_, blob_};
}

Region Target::when_asked() const {
  return asked_ ? Region{asked_->x.span(), asked_->y.span()} : first_;
}

void Target::find(const Find& find, double min_confidence, Seconds age) {
  const bool followed = detected();
  const Seconds gap = recognition_.since_found();
  recognition_.find(find.classification, min_confidence);
  hidden_ = false;
  if (!recognition_.recognised()) return;

  const Asked then = asked_.value_or(Asked{Trajectory(first_.x), Trajectory(first_.y), first_});
  Asked revised = then;
  if (followed) {
    revised.x.measure(find.box.x, find.view.x, find.classification.confidence, Trajectory::Axis::x);
    revised.y.measure(find.box.y, find.view.y, find.classification.confidence, Trajectory::Axis::y);
    steady_ += gap;
    note_travel(find);
  } else if (!asked_ && likeness(first_, centred_on(first_, find.box)) >= same_shape) {
    // Its blob is newer than the look, and so says better where it is.
  } else if (likeness(when_asked(), find.box) >= min_own_likeness) {
    revised.x.place(find.box.x);
    revised.y.place(find.box.y);
    // A blob that is coming into the picture grows, which is no movement up or down.
    if (cut(first_.x, picture_.x)) revised.y.halt();
  } else {
    // What it has followed was a piece or a group, whose course says little.
    revised = {Trajectory(find.box.x), Trajectory(find.box.y)};
    if (!moved_) first_ = find.box;
  }
  x_.revise(then.x, revised.x, age);
  y_.revise(then.y, revised.y, age);

  const Region placed{revised.x.span(), revised.y.span()};
  const bool fits = revised.blob && likeness(*revised.blob, placed) >= min_own_likeness;
  margins_ = fits ? difference(*revised.blob, placed) : Region{};
  in_foreground_ = find.in_foreground;
  last_ = blob_ ? region() : placed;
  found_ = true;
  unseen_ = {};
  unproven_ = {};
}

void Target::note_travel(const Find& find) {
  if (!find.in_foreground && !recognition_.sure()) return;
  const double travel = find.in_foreground && recognition_.likely() ? found_travel : unseen_travel;
  const bool elsewhere = shift(first_, find.box, picture_) >= travel * find.box.size();
  finds_elsewhere_ = elsewhere ? std::min(finds_elsewhere_ + 1, travel_finds) : 0;
  moved_ = moved_ || finds_elsewhere_ >= travel_finds;
}

void Target::miss(bool hidden) {
  hidden_ = hidden;
  if (hidden && absorbed_) {
    recognition_.glimpse();
  } else {
    recognition_.miss();
  }
}

void Target::forget_looks() {
  recognition_ = {};
  absorbed_ = false;
  hidden_ = false;
}

}  // namespace ocelli

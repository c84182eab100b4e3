#include "pipeline/scene/target.h"

#include <utility>

namespace ocelli {
namespace {

constexpr double steady_tolerance = 0.6;  // of a blob's length, against the expected one
// A candidate is an object once it has been steady for this long, and has moved as a whole by this many of
// its sizes. One that comes straight at the camera, or out from behind a wall, grows instead, and needs more.
constexpr double confirm_seconds = 0.15;
constexpr double confirm_travel = 0.2;
constexpr double growing_seconds = 1;
constexpr double growing_travel = 0.7;
// With a detector, what it is not sure of must go further than leaves sway. In an overload it gets no look,
// so that holds only for a while without one.
constexpr double doubted_travel = 1;
constexpr double look_seconds = 0.5;
constexpr int confirm_frames = 2;         // since any two specks make a movement
constexpr double dropout_seconds = 0.15;  // that a candidate survives

constexpr double trust = 2;              // seconds that a track may be unproven, for each that it was steady
constexpr double min_inside = 0.9;       // share of a track out of sight; with less, it has left the picture
constexpr double explained_area = 1.25;  // of a shared blob, against its largest member
constexpr double young_seconds = 0.5;    // of steadiness
constexpr double min_column_share = 0.75;

// For which a track is shown where it should be: out of sight, and since the detector last found it.
constexpr double shown_seconds = 0.35;
constexpr double unfound_shown_seconds = 0.4;
// Shares of it in the picture: to be shown by the detector's word, to be shown against it, and to go on.
constexpr double shown_inside = 0.5;
constexpr double unfound_inside = 0.8;
constexpr double last_inside = 0.3;
constexpr int absorbed_misses = 4;

bool alike(Span a, Span b) {
  return std::abs(a.length() - b.length()) <= steady_tolerance * std::max(a.length(), b.length());
}

}  // namespace

Target::Target(const Region& blob, Appearance appearance, const Region& picture, Seconds step)
    : x_(blob.x),
      y_(blob.y),
      picture_(picture),
      first_(blob),
      last_(blob),
      probation_(appearance, blob, step),
      blob_(blob),
      anchor_(blob) {}

void Target::advance(Seconds step, std::optional<Seconds> between_looks) {
  between_looks_ = between_looks;
  if (!between_looks) forget_looks();
  note_rest();
  x_.advance(step);
  y_.advance(step);
  recognition_.advance(step);
  step_ = step;
  in_sight_ = std::exchange(found_, false);
  eclipsed_ = false;
  blob_.reset();
  for (Seconds* time : {&unseen_, &unproven_, &rested_, &blobless_}) *time += step;
  if (id_ != 0) age_ += step;
  // Until a look says otherwise.
  if (detected() && recognition_.misses() == 0) unproven_ = {};
}

bool Target::shown() const {
  if (eclipsed_) return false;
  const double inside = cover(region(), picture_);
  const bool lately_found = recognition_.since_found().count() <= unfound_shown_seconds;
  if (absorbed_ && hidden_ && !parked()) return lately_found;
  if (detected() && recognition_.misses() < (absorbed_ ? 2 : 1)) return inside >= shown_inside;
  if (recognition_.recognised() && recognition_.misses() > 0 && !blob_)
    return lately_found && inside >= unfound_inside;
  return unseen_.count() <= shown_seconds;
}

void Target::follow(const Region& blob, double fill, Appearance appearance, bool piece) {
  if (!moved_) probation_.observe(appearance, region(), blob, fill, unseen_);
  if (peeks_out(blob) || (detected() && carry(blob))) return;
  note_blob(blob);
  const bool cut_x = cut(blob.x, picture_.x);
  const bool cut_y = cut(blob.y, picture_.y);
  // The piece on one side of a post has not moved there from the other.
  const bool other_piece = (piece || piece_) && shared_area(blob, last_) == 0;
  piece_ = piece;
  if (alike(blob.x, x_.span()) && alike(blob.y, y_.span()) && !other_piece) {
    note_steady();
  } else if (id_ == 0 && (other_piece || (!cut_x && !cut_y))) {
    steady_ = {};
    steady_frames_ = 0;
    first_ = blob;
  }
  // A candidate has no length to go by yet, and the picture's edge changes any.
  id_ == 0 || cut_x ? x_.take(blob.x) : x_.follow(blob.x);
  id_ == 0 || cut_y ? y_.take(blob.y) : y_.follow(blob.y);
  note_sighting();
}

void Target::follow_in_group(const Region& blob, const Region& group, bool explained) {
  blobless_ = {};
  if (detected()) return;
  x_.follow_in_group(blob.x, group.x);
  y_.follow_in_group(blob.y, group.y);
  // A crowd's blob would keep alive for ever someone whom the detector no longer finds in it.
  const bool missing = recognition_.misses() > 0 && (hidden_ || recognition_.recognised());
  if (!explained && !missing) unproven_ = {};
  note_sighting();
}

void Target::shrink_to(const Region& blob) {
  x_.place(blob.x);
  y_.place(blob.y);
  note_sighting();
}

void Target::eclipse() {
  eclipsed_ = true;
  in_sight_ = false;
}

void Target::note_blob(const Region& blob) {
  blob_ = blob;
  blobless_ = {};
  unproven_ = {};
}

void Target::note_steady() {
  steady_ += step_;
  steady_frames_ = std::min(steady_frames_ + 1, confirm_frames);
}

void Target::note_sighting() {
  last_ = region();
  in_sight_ = true;
  unseen_ = {};
}

bool Target::explains(const Target& other, const Region& blob) const {
  if (std::pair(steady_, -id_) <= std::pair(other.steady_, -other.id_)) return false;
  const Region own = region();
  const Region others = other.region();
  // The upper and the lower half of one object may each have become a track.
  const bool one_column =
      overlap(own.x, others.x) > min_column_share * std::max(own.x.length(), others.x.length());
  return blob.area() < explained_area * std::max(own.area(), others.area()) ||
         (one_column && other.steady_.count() < young_seconds);
}

double Target::distance() const {
  return shift(first_, last_, picture_);
}

bool Target::has_travelled() const {
  if (steady_frames_ < confirm_frames) return false;
  const double foot = std::hypot(last_.x.middle() - first_.x.middle(), last_.y.high - first_.y.high);
  const bool doubted = between_looks_ && !recognition_.likely() &&
                       (recognition_.looks() > 0 || steady_.count() < look_seconds);
  const double travel = doubted ? doubted_travel : confirm_travel;
  return (steady_.count() >= confirm_seconds && distance() >= travel * last_.size()) ||
         (!piece_ && steady_.count() >= growing_seconds && foot >= growing_travel * last_.size());
}

Probation::Verdict Target::verdict(const Clutter& clutter) const {
  return moved_ ? Probation::Verdict::object : probation_.verdict(last_, picture_, clutter);
}

void Target::add_to(Clutter& clutter, bool ended) {
  if (id_ == 0 && !recognition_.recognised() && is_speck(last_, picture_))
    clutter.add(last_, probation_.take_weight(ended));
}

std::optional<Region> Target::take_way() {
  if (!in_sight_) return std::nullopt;
  if (on_its_way_) return last_;
  on_its_way_ = distance() >= last_.size();
  return on_its_way_ ? std::optional(enclosing(first_, last_)) : std::nullopt;
}

bool Target::ended(Seconds max_unseen) const {
  if (absorbed_) return recognition_.misses() >= absorbed_misses && recognition_.since_found() > max_unseen;
  if (detected() && recognition_.misses() == 0) return cover(region(), picture_) < last_inside;
  if (id_ == 0) return unseen_.count() > dropout_seconds && (!detected() || recognition_.misses() >= 2);
  const bool gone = !in_sight_ && shared_area(region(), picture_) < min_inside * region().area();
  return gone || unproven_ > std::min(max_unseen, trust * steady_);
}

}  // namespace ocelli

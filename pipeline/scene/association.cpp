#include "pipeline/scene/association.h"

#include <optional>

namespace ocelli {
namespace {

constexpr double min_likeness = 0.15;  // intersection over union
// With less, a blob of like area may be this many object sizes away, and as many standard deviations more.
constexpr double reach = 0.7;
constexpr double reach_doubts = 2;
constexpr double max_reach = 3;
constexpr double max_area_ratio = 3.5;
constexpr double min_own_likeness = 0.3;
constexpr double min_group_cover = 0.3;  // of a track, by the blob of others
constexpr double min_piece_cover = 0.5;  // of a blob, by a target
constexpr double max_whole = 1.1;        // of pieces together, against a target's length
constexpr double max_piece_gap = 0.25;   // in object sizes

// Lower for a likelier pair. Every overlap comes before any mere nearness, and within each a track before a
// candidate.
std::optional<double> cost_of(const Target& target, const Region& blob) {
  if (target.absorbed()) return std::nullopt;
  const Region expected = target.region();
  const double alike = likeness(expected, blob);
  // What has never moved must not take the blob of something that passes it.
  if (target.detected() && !target.moved() && alike < min_own_likeness) return std::nullopt;
  const double rank = target.id() == 0 ? 1 : 0;
  if (alike >= min_likeness) return rank + 1 - alike;
  if (target.detected()) return std::nullopt;

  const double dx = blob.x.middle() - expected.x.middle();
  const double dy = blob.y.middle() - expected.y.middle();
  const double limit = std::min(max_reach, reach + reach_doubts * target.doubt());
  if (dx * dx + dy * dy > limit * limit * expected.area() || blob.area() > max_area_ratio * expected.area() ||
      expected.area() > max_area_ratio * blob.area()) {
    return std::nullopt;
  }
  return 2 + rank + std::hypot(dx, dy) / expected.size() / max_reach;
}

// The piece lies where the object should be, or the two together have the object's size. The latter holds
// when a post has held back the object's front, and with it the prediction.
bool completes(const Region& piece, const Region& rest, const Region& expected) {
  const Region both = enclosing(piece, rest);
  const bool fits = both.x.length() <= max_whole * expected.x.length() &&
                    both.y.length() <= max_whole * expected.y.length();
  return (fits || shared_area(expected, piece) >= min_piece_cover * piece.area()) &&
         gap_between(piece, rest) <= max_piece_gap * expected.size();
}

}  // namespace

void Association::match(std::span<const Target> targets, std::span<Sighting> sightings) {
  chosen_.assign(targets.size(), no_index);
  pair_off(targets, sightings);
  join_groups(targets, sightings);
  gather_pieces(targets, sightings);
}

// One to one comes first, so that when a group splits, each part takes a target with it.
void Association::pair_off(std::span<const Target> targets, std::span<Sighting> sightings) {
  pairs_.clear();
  for (int t = 0; t < std::ssize(targets); ++t) {
    for (int s = 0; s < std::ssize(sightings); ++s) {
      if (const auto cost = cost_of(targets[t], sightings[s].blob)) pairs_.push_back({*cost, t, s});
    }
  }
  std::ranges::sort(pairs_);
  for (const Pair& pair : pairs_) {
    if (chosen_[pair.target] != no_index || sightings[pair.sighting].targets > 0) continue;
    chosen_[pair.target] = pair.sighting;
    sightings[pair.sighting].targets = 1;
  }
}

void Association::join_groups(std::span<const Target> targets, std::span<Sighting> sightings) {
  for (int t = 0; t < std::ssize(targets); ++t) {
    if (chosen_[t] != no_index || targets[t].id() == 0 || targets[t].absorbed()) continue;
    const Region expected = targets[t].region();
    double most = min_group_cover * expected.area();
    for (int s = 0; s < std::ssize(sightings); ++s) {
      const double shared = shared_area(expected, sightings[s].blob);
      if (shared <= most) continue;
      most = shared;
      chosen_[t] = s;
    }
    if (chosen_[t] != no_index) ++sightings[chosen_[t]].targets;
  }
}

// A post in front of an object, or a part of it in the background's colour, cuts its blob in pieces. A piece
// may be a candidate as well, since it may turn out to be an object of its own.
void Association::gather_pieces(std::span<const Target> targets, std::span<Sighting> sightings) const {
  for (int s = 0; s < std::ssize(sightings); ++s) {
    Sighting& piece = sightings[s];
    const auto owner = std::ranges::find(chosen_, s) - chosen_.begin();
    if (piece.targets > 1 || (piece.targets == 1 && targets[owner].id() != 0)) continue;
    for (int t = 0; t < std::ssize(targets) && piece.piece_of == no_index; ++t) {
      if (chosen_[t] == no_index || (targets[t].id() == 0 && t >= owner)) continue;
      Sighting& rest = sightings[chosen_[t]];
      if (rest.piece_of != no_index || !completes(piece.blob, rest.blob, targets[t].region())) continue;
      piece.piece_of = t;
      rest.whole = enclosing(rest.whole, piece.blob);
    }
  }
}

}  // namespace ocelli

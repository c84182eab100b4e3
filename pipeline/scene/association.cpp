#include "pipeline/scene/association.h"

#include <optional>
#include <tuple>

namespace ocelli {
namespace {

constexpr double min_overlap = 0.2;  // intersection over union
// Without that overlap, a blob may be this many object sizes away, and as many standard deviations more.
constexpr double reach = 0.7;
constexpr double reach_doubts = 2;
constexpr double max_reach = 3;
constexpr double max_area_ratio = 2.5;
constexpr double min_merged_cover = 0.4;    // of a target, by the blob of others
constexpr double min_fragment_cover = 0.6;  // of a blob, by a target

// Lower for a likelier pair. Every overlap comes before any mere nearness, and within each a confirmed target
// before a new one.
std::optional<double> cost_of(const Target& target, const Region& blob) {
  const Region expected = target.region();
  const double rank = target.id == 0 ? 1 : 0;
  const double shared = shared_area(expected, blob);
  const double overlap = shared / (expected.area() + blob.area() - shared);
  if (overlap >= min_overlap) return rank + 1 - overlap;

  if (blob.area() > max_area_ratio * expected.area() || expected.area() > max_area_ratio * blob.area()) {
    return std::nullopt;
  }
  const double dx = blob.x.middle() - expected.x.middle();
  const double dy = blob.y.middle() - expected.y.middle();
  const double squared = (dx * dx + dy * dy) / expected.area();
  if (squared > max_reach * max_reach) return std::nullopt;
  const double distance = std::sqrt(squared);
  if (distance > reach + reach_doubts * std::max(target.x.doubt(), target.y.doubt())) return std::nullopt;
  return 2 + rank + distance / max_reach;
}

}  // namespace

void Association::match(std::span<const Target> targets, std::span<Sighting> sightings) {
  chosen_.assign(targets.size(), none);
  pair_off(targets, sightings);
  join_merged(targets, sightings);
  gather_fragments(targets, sightings);
}

// One to one comes first, so that when a group splits, each part takes a target with it.
void Association::pair_off(std::span<const Target> targets, std::span<Sighting> sightings) {
  pairs_.clear();
  for (int t = 0; t < std::ssize(targets); ++t) {
    for (int s = 0; s < std::ssize(sightings); ++s) {
      if (const auto cost = cost_of(targets[t], sightings[s].region)) pairs_.push_back({*cost, t, s});
    }
  }
  std::ranges::sort(pairs_, {}, [](const Pair& p) { return std::tuple(p.cost, p.target, p.sighting); });
  for (const Pair& pair : pairs_) {
    if (chosen_[pair.target] != none || sightings[pair.sighting].targets > 0) continue;
    chosen_[pair.target] = pair.sighting;
    sightings[pair.sighting].targets = 1;
  }
}

void Association::join_merged(std::span<const Target> targets, std::span<Sighting> sightings) {
  for (std::size_t t = 0; t < targets.size(); ++t) {
    if (chosen_[t] != none || targets[t].id == 0) continue;
    const Region expected = targets[t].region();
    double most = min_merged_cover * expected.area();
    for (int s = 0; s < std::ssize(sightings); ++s) {
      const double shared = shared_area(expected, sightings[s].region);
      if (shared <= most) continue;
      most = shared;
      chosen_[t] = s;
    }
    if (chosen_[t] != none) ++sightings[chosen_[t]].targets;
  }
}

// A post in front of an object, or a part of it in the background's colour, cuts its blob in pieces.
void Association::gather_fragments(std::span<const Target> targets, std::span<Sighting> sightings) {
  for (Sighting& piece : sightings) {
    for (std::size_t t = 0; t < targets.size() && piece.targets == 0 && !piece.fragment; ++t) {
      if (chosen_[t] == none) continue;
      piece.fragment =
          shared_area(targets[t].region(), piece.region) >= min_fragment_cover * piece.region.area();
      Region& whole = sightings[chosen_[t]].region;
      if (piece.fragment) whole = enclosing(whole, piece.region);
    }
  }
}

}  // namespace ocelli

#include "pipeline/scene/tracker.h"

#include <utility>

namespace ocelli {
namespace {

using Verdict = Probation::Verdict;

constexpr MediaTime wariness = std::chrono::seconds(3);
constexpr double min_beside = 0.5;  // share of the rest's height that a piece needs beside it to split off

// After it, a look no longer shows that a track is none of the classes.
constexpr Seconds examination_life{3};

Region picture_of(const ModelShape& shape) {
  return region_of(shape.to_source({0, 0, shape.analysis().width, shape.analysis().height}));
}

// Cut to the picture, and never empty.
Box box_of(const Region& region, Size picture) {
  const auto pixel = [](double at, int low, int high) {
    return static_cast<int>(std::lround(std::clamp<double>(at, low, high)));
  };
  const int x = pixel(region.x.low, 0, picture.width - 1);
  const int y = pixel(region.y.low, 0, picture.height - 1);
  return {x, y, pixel(region.x.high, x + 1, picture.width) - x,
          pixel(region.y.high, y + 1, picture.height) - y};
}

Track track_of(const Target& target, Size picture) {
  return {target.id(), box_of(target.region(), picture), target.recognition().classification()};
}

// At least half a pixel inside, so that it lies in a zone that reaches the picture's edge.
Point foot_of(const Region& region, Size picture) {
  const auto share = [](double at, int side) { return std::clamp(at, 0.5, side - 0.5) / side; };
  return {share(region.x.middle(), picture.width), share(region.y.high, picture.height)};
}

}  // namespace

std::span<const Followed> Tracker::observe(FrameReport& frame, std::span<const Appearance> appearances,
                                           bool has_detector) {
  const TrackingSettings& settings = frame.settings->tracking;
  const ModelShape& shape = frame.shape;
  picture_ = picture_of(shape);
  between_looks_ = has_detector ? std::optional(Seconds(1 / frame.settings->detection.fps)) : std::nullopt;
  if (!has_detector) asked_.reset();
  const Seconds step = frame.offset - std::exchange(offset_, frame.offset);
  for (Target& target : targets_) {
    target.advance(step, between_looks_);
    if (has_detector) count(target, step);
  }
  sightings_.clear();
  for (const Blob& blob : frame.result.blobs) {
    sightings_.push_back({region_of(shape.to_source(blob.box)),
                          blob.pixels / (1.0 * blob.box.width * blob.box.height),
                          appearances[sightings_.size()]});
  }
  association_.match(targets_, sightings_);
  follow();
  clutter_.advance(step);
  for (Target& target : targets_) target.add_to(clutter_, target.ended(settings.max_unseen));
  if (has_detector) note_stirring();
  confirm();
  judge_sightings();
  std::erase_if(targets_, [&](const Target& target) { return target.ended(settings.max_unseen); });

  for (std::size_t i = 0; i < sightings_.size(); ++i) {
    if (sightings_[i].targets > 0) continue;
    const Target candidate(sightings_[i].blob, sightings_[i].appearance, picture_, step);
    verdicts_[i] = candidate.verdict(clutter_);
    if (targets_.size() < max_targets) targets_.push_back(candidate);
  }
  erase_clutter(frame.result.blobs);
  return report(frame);
}

void Tracker::clear() {
  targets_.clear();
  sightings_.clear();
  asked_.reset();
}

void Tracker::keep_detected() {
  std::erase_if(targets_, [](const Target& target) { return !target.detected(); });
  std::erase_if(followed_, [&](const Followed& followed) {
    return std::ranges::count(targets_, followed.track.id, &Target::id) == 0;
  });
}

void Tracker::count(const Target& target, Seconds step) {
  if (target.id() == 0 || target.age() < class_wait || target.age() - step >= class_wait) return;
  ++counts_.tracks;
  if (target.recognition().looks() > 0) ++counts_.looked_at;
  if (target.recognition().recognised()) ++counts_.classified;
}

void Tracker::judge_sightings() {
  verdicts_.assign(sightings_.size(), Verdict::undecided);
  for (std::size_t i = 0; i < targets_.size(); ++i) {
    if (const int seen = association_.chosen()[i]; seen != no_index && verdicts_[seen] != Verdict::object) {
      verdicts_[seen] = targets_[i].verdict(clutter_);
    }
  }
}

// Most frames have no block statistics, so a new blob is taken for what the others before it were.
void Tracker::erase_clutter(std::vector<Blob>& blobs) {
  if (std::ranges::count(verdicts_, Verdict::clutter) > 0) wary_until_ = offset_ + wariness;
  const bool wary = offset_ < wary_until_;
  std::size_t kept = 0;
  for (std::size_t i = 0; i < blobs.size(); ++i) {
    if (verdicts_[i] == Verdict::object || (verdicts_[i] == Verdict::undecided && !wary))
      blobs[kept++] = blobs[i];
  }
  blobs.resize(kept);
}

// Of a target that shares its blob.
Tracker::Company Tracker::company_of(std::size_t member) const {
  const auto chosen = association_.chosen();
  Company company{targets_[member].region()};
  for (std::size_t other = 0; other < targets_.size(); ++other) {
    if (other == member || chosen[other] != chosen[member]) continue;
    company.group = enclosing(company.group, targets_[other].region());
    company.explained |= targets_[other].explains(targets_[member], sightings_[chosen[member]].whole);
  }
  return company;
}

void Tracker::follow() {
  const auto chosen = association_.chosen();
  // Worked out before any member moves.
  companies_.resize(targets_.size());
  for (std::size_t i = 0; i < targets_.size(); ++i) {
    if (chosen[i] != no_index && sightings_[chosen[i]].targets > 1) companies_[i] = company_of(i);
  }
  for (std::size_t i = 0; i < targets_.size(); ++i) {
    if (chosen[i] == no_index) continue;
    const Sighting& sighting = sightings_[chosen[i]];
    if (targets_[i].id() != 0 && targets_[i].recognition().looks() > 0 && is_part(targets_[i])) {
      targets_[i].eclipse();
    } else if (sighting.targets == 1) {
      targets_[i].follow(sighting.whole, sighting.fill, sighting.appearance, sighting.piece_of != no_index);
    } else {
      targets_[i].follow_in_group(sighting.whole, companies_[i].group, companies_[i].explained);
    }
  }
}

void Tracker::confirm() {
  const auto chosen = association_.chosen();
  for (std::size_t i = 0; i < targets_.size(); ++i) {
    Target& candidate = targets_[i];
    if (candidate.recognition().recognised()) {
      confirm_recognised(candidate);
      continue;
    }
    if (candidate.moved() || chosen[i] == no_index || !candidate.has_travelled()) continue;
    if (candidate.verdict(clutter_) != Verdict::object || is_part(candidate)) continue;
    const Sighting& own = sightings_[chosen[i]];
    if (own.piece_of != no_index) {
      // Objects stand on the ground: what moves above or below the rest is a limb or a shadow.
      const Sighting& rest = sightings_[chosen[own.piece_of]];
      if (overlap(own.blob.y, rest.blob.y) < min_beside * rest.blob.y.length()) continue;
      if (rest.targets == 1 && !targets_[own.piece_of].detected())
        targets_[own.piece_of].shrink_to(rest.blob);
    }
    candidate.note_movement();
    if (candidate.id() == 0) candidate.confirm(++latest_id_);
  }
}

std::span<const Followed> Tracker::report(FrameReport& frame) {
  const Size picture = frame.shape.source;
  frame.tracks = tracks(picture);
  followed_.clear();
  for (Target& target : targets_) {
    if (target.id() == 0 || !target.moved()) continue;
    const Recognition& recognition = target.recognition();
    const std::optional<Region> way = target.take_way();
    const bool examined = between_looks_ && recognition.examined() &&
                          recognition.since_looked() < examination_life + *between_looks_;
    followed_.push_back({.track = track_of(target, picture),
                         .foot = foot_of(target.last(), picture),
                         .first_foot = foot_of(target.first(), picture),
                         .way = way ? std::optional(box_of(*way, picture)) : std::nullopt,
                         .in_sight = target.in_sight(),
                         .shown = target.shown(),
                         .parked = target.parked(),
                         .pending = between_looks_ && !recognition.recognised() && target.age() < class_wait,
                         .examined = examined});
  }
  return followed_;
}

std::vector<Track> Tracker::tracks(Size picture) const {
  std::vector<Track> tracks;
  for (const Target& target : targets_) {
    if (target.id() != 0 && target.shown()) tracks.push_back(track_of(target, picture));
  }
  return tracks;
}

}  // namespace ocelli

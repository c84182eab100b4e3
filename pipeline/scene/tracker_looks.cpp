// What the tracker asks of the detector, and what it makes of the answers.

#include <utility>

#include "pipeline/scene/tracker.h"

namespace ocelli {
namespace {

using Verdict = Probation::Verdict;

// Shares of a box that others cover: to be a part of them, to be hidden by them, and to be foreground.
constexpr double part_cover = 0.5;
constexpr double hidden_cover = 0.3;
constexpr double foreground_cover = 0.3;
constexpr double within_cover = 0.9;  // and to lie within one
constexpr double part_margin = 0.1;
constexpr double least_seen_size = 14;  // in the network's input; it misses what is smaller
constexpr int urgent_looks = 2;         // at a new track

// Someone who has never stirred in this time is taken for a picture or a statue.
constexpr Seconds statue_time{30};
// Between looks at what keeps still, as a share of the time for which it has, and at most.
constexpr double patience_share = 0.25;
constexpr Seconds rest_before_patience{2};
constexpr Seconds longest_patience{2};
constexpr Seconds parked_patience{60};
// Between looks at the whole picture while rain or glare may hide someone's blob.
constexpr Seconds sweep_patience{1};

Seconds patience_of(const Target& target) {
  const Recognition& recognition = target.recognition();
  if (target.rested() < rest_before_patience || (recognition.recognised() && recognition.misses() > 0))
    return {};
  return std::min(patience_share * target.rested(), target.parked() ? parked_patience : longest_patience);
}

}  // namespace

// Whether it is no more than the blob, or a piece of the blob, of objects that the detector has found.
bool Tracker::is_part(const Target& target) const {
  if (target.recognition().recognised()) return false;
  double covered = 0;
  for (const Target& whole : targets_) {
    // What moves in front of a vehicle that stands may be someone whom the detector misses.
    const bool stands = whole.is(ObjectClass::vehicle) && whole.rested() > class_wait;
    if (whole.id() != 0 && whole.detected() && !stands)
      covered += cover(target.region(), grown(whole.region(), part_margin));
  }
  return covered >= part_cover;
}

// Someone who stays in one place still moves their arms, and a poster does not.
void Tracker::note_stirring() {
  if (clutter_.present()) return;
  for (Target& target : targets_) {
    const Recognition& recognition = target.recognition();
    if (target.moved() || !target.detected() || target.is(ObjectClass::vehicle) || !recognition.sure() ||
        recognition.votes() < 2) {
      continue;
    }
    const Region around = grown(target.region(), part_margin);
    const auto own = [&](const Sighting& each) {
      return each.appearance != Appearance::glow && cover(each.blob, around) >= within_cover;
    };
    const auto passing = [&](const Target& other) {
      return other.moved() && shared_area(other.region(), around) > 0;
    };
    if (std::ranges::any_of(sightings_, own) && std::ranges::none_of(targets_, passing)) target.stir();
  }
}

// A person is a track before they have moved: after one sure look, or two likely ones in the foreground.
void Tracker::confirm_recognised(Target& target) {
  if (target.in_sight() && target.has_travelled() && target.verdict(clutter_) == Verdict::object)
    target.note_movement();
  const Recognition& recognition = target.recognition();
  const bool borne_out = target.id() != 0 || (target.in_foreground() && recognition.votes() >= 2);
  const bool waiting = target.is(ObjectClass::person) && target.rested() < statue_time &&
                       (recognition.sure() || (recognition.likely() && borne_out));
  if (!target.moved() && !waiting) {
    target.confirm(0);
  } else if (target.id() == 0) {
    target.confirm(++latest_id_);
  }
}

bool Tracker::deserves_looks(const Target& target) const {
  if (target.recognition().recognised()) return target.id() != 0 || !target.absorbed();
  if (target.id() != 0) return target.shown();
  return target.in_sight() && target.has_lasted() && target.verdict(clutter_) == Verdict::object;
}

Subject Tracker::subject_of(const Target& target) const {
  const Recognition& recognition = target.recognition();
  Subject subject{.region = target.region(),
                  .waited = recognition.since_looked(),
                  .patience = patience_of(target),
                  .is_track = target.id() != 0};
  if (recognition.recognised()) {
    for (const Sighting& each : sightings_) {
      if (shared_area(each.blob, subject.region) > 0) subject.company = enclosing(subject.company, each.blob);
    }
  } else if (is_part(target)) {
    const auto whole = std::ranges::max_element(targets_, {}, [&](const Target& other) {
      return other.detected() ? shared_area(other.region(), target.region()) : 0;
    });
    subject.company = subject.region = enclosing(subject.region, whole->region());
  } else {
    subject.is_new = subject.is_track ? target.age() < class_wait && recognition.looks() < urgent_looks
                                      : recognition.looks() == 0;
  }
  return subject;
}

bool Tracker::needs_sweep() const {
  return offset_ < wary_until_ && offset_ - swept_ >= sweep_patience;
}

std::vector<Subject> Tracker::subjects() const {
  std::vector<Subject> subjects;
  for (const Target& target : targets_) {
    if (deserves_looks(target)) subjects.push_back(subject_of(target));
  }
  if (needs_sweep()) subjects.push_back({picture_});
  return subjects;
}

void Tracker::ask(const FrameReport& frame, Size input) {
  if (needs_sweep()) swept_ = offset_;
  asked_ = {frame.frame, frame.offset, frame.shape.source, input, frame.settings};
  for (const Sighting& sighting : sightings_) asked_->blobs.push_back(sighting.blob);
  for (Target& target : targets_) target.ask();
}

bool Tracker::answer(const LookAnswer& answer) {
  if (!asked_ || asked_->frame != answer.frame) return false;
  const Asked asked = std::move(*asked_);
  asked_.reset();
  const Seconds age = offset_ - asked.offset;
  const double min_confidence = asked.settings->detection.min_confidence;
  std::vector<Find> finds = finds_of(answer, asked.source, *asked.settings);
  match_finds(targets_, finds, min_confidence);
  for (int i = 0; i < std::ssize(targets_); ++i) {
    if (std::ranges::none_of(finds, [&](const Find& find) { return find.target == i; }))
      note_unfound(targets_[i], answer, finds, asked.input);
  }
  for (Find& find : finds) {
    double covered = 0;
    for (const Region& blob : asked.blobs) covered += cover(find.box, blob);
    find.in_foreground = covered >= foreground_cover;
    if (find.target) {
      targets_[*find.target].find(find, min_confidence, age);
    } else if (!find.cut && find.reaches(min_confidence) && targets_.size() < max_targets) {
      targets_.emplace_back(find, picture_, age);
    }
  }
  for (Target& target : targets_) {
    if (target.recognition().recognised()) confirm_recognised(target);
  }
  return true;
}

void Tracker::note_unfound(Target& target, const LookAnswer& answer, std::span<const Find> finds,
                           Size input) const {
  const Region then = target.when_asked();
  double scale = 0;
  for (const LookAnswer::Region& look : answer.regions) {
    const Region region = region_of(look.box);
    if (shared_area(then, region) >= within_cover * shared_area(then, picture_))
      scale = std::max(scale, scale_of(region, input));
  }
  if (scale == 0) return;
  double covered = 0;
  bool cut = false;
  for (const Find& find : finds) {
    covered += cover(then, find.box);
    cut = cut || (find.cut && cover(then, find.box) >= part_cover);
  }
  if (cut || scale * then.size() < least_seen_size) {
    target.glimpse();
  } else {
    target.miss(covered >= hidden_cover);
  }
}

}  // namespace ocelli

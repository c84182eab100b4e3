#include "pipeline/scene/detections.h"

#include <optional>

#include "pipeline/scene/assignment.h"
#include "vision/areas.h"

namespace ocelli {
namespace {

constexpr double edge_margin = 0.01;  // of a look's side; a box that comes this close to its edge is cut
// Intersections over union: of two finds of one object, and of those that differ in class.
constexpr double same_object = 0.55;
constexpr double same_object_of_other_class = 0.75;
constexpr double part_cover = 0.85;  // of a find, by a surer one of which it is a part

constexpr float occluder_confidence = 0.5F;
constexpr double least_occlusion = 0.1;  // of a box's width

// What a find needs to go to a target: if it is sure, if it is weak, if the target keeps still, and if only
// blobs have shown the target.
constexpr double min_likeness = 0.3;
constexpr double min_weak_likeness = 0.5;
constexpr double min_absorbed_likeness = 0.4;
constexpr double min_blob_likeness = 0.3;
constexpr double min_level = 0.6;       // the same, of their vertical spans alone
constexpr double max_slack = 0.5;       // in its own lengths, by which the place of a target may be in doubt
constexpr double min_blob_cover = 0.7;  // of a find by the blob of a group, or of a piece by a find
constexpr double least_member = 0.15;   // of that group
// Where people walk in file, each is nearest to where the one ahead was. This makes it better to find them
// all.
constexpr double pair_bonus = 0.3;

bool is_cut(Span box, Span look, Span picture) {
  const double margin = std::max(1.0, edge_margin * look.length());
  return (look.low > picture.low && box.low <= look.low + margin) ||
         (look.high < picture.high && box.high >= look.high - margin);
}

bool is_mostly_hidden(const Region& box, Size picture, const AnalysisSettings& settings) {
  constexpr int side = 5;  // of a grid of samples
  int hidden = 0;
  for (int row = 0; row < side; ++row) {
    for (int column = 0; column < side; ++column) {
      const Point sample{(box.x.low + (column + 0.5) / side * box.x.length()) / picture.width,
                         (box.y.low + (row + 0.5) / side * box.y.length()) / picture.height};
      const auto hides = [&](const Polygon& area) { return contains(area, sample); };
      if (std::ranges::any_of(settings.ignore, hides) || std::ranges::any_of(settings.privacy, hides))
        ++hidden;
    }
  }
  return 2 * hidden > side * side;
}

bool repeats(const Find& find, const Find& surer) {
  const double alike = likeness(find.box, surer.box);
  if (find.classification.kind != surer.classification.kind) return alike >= same_object_of_other_class;
  return alike >= same_object || (find.cut && cover(find.box, surer.box) >= part_cover);
}

// Objects stand on the ground, so the one that reaches further down the picture is in front.
void note_occluders(Find& find, std::span<const Find> finds) {
  const Span own = find.box.x;
  for (const Find& other : finds) {
    if (other.cut || other.classification.confidence < occluder_confidence ||
        other.box.y.high <= find.box.y.high || overlap(other.box.y, find.box.y) < find.box.y.length() / 2 ||
        overlap(other.box.x, own) <= least_occlusion * own.length()) {
      continue;
    }
    if (other.box.x.low < own.low) find.view.x.low = own.low;
    if (other.box.x.high > own.high) find.view.x.high = own.high;
  }
}

bool shows_blob(const Target& target, const Find& find, bool sure) {
  const Region then = target.when_asked();
  const double alike = likeness(then, find.box);
  if (!sure) return alike >= min_weak_likeness;
  // A small blob in front of a vehicle is more often someone who passes it than a piece of it.
  const bool piece =
      find.classification.kind != ObjectClass::vehicle && cover(then, find.box) >= min_blob_cover;
  const bool member = target.moved() && cover(find.box, then) >= min_blob_cover && alike >= least_member;
  return alike >= min_blob_likeness || piece || member;
}

// Higher for a likelier pair.
std::optional<double> score_of(const Target& target, const Find& find, bool sure) {
  const auto score_if = [](bool possible, double score) {
    return possible ? std::optional(score) : std::nullopt;
  };
  const Region then = target.when_asked();
  const ObjectClass kind = target.recognition().classification().kind;
  const double alike = likeness(then, find.box);
  if (kind == ObjectClass::unknown) return score_if(shows_blob(target, find, sure), alike);
  if (kind != find.classification.kind) return score_if(alike >= same_object, alike / 2);
  if (target.absorbed()) return score_if(alike >= min_absorbed_likeness, alike);
  const double slack = sure ? std::min(max_slack, target.doubt()) : 0;
  const bool near =
      likeness(grown(then, slack), grown(find.box, slack)) >= (sure ? min_likeness : min_weak_likeness);
  // Those who overlap differ in distance, and so in height, which a stride does not change as it does the
  // width.
  const double level = overlap(then.y, find.box.y) / enclosing(then, find.box).y.length();
  return score_if(near && level >= min_level, alike * level + pair_bonus);
}

}  // namespace

std::vector<Find> finds_of(const LookAnswer& answer, Size picture, const AnalysisSettings& settings) {
  const Region whole = region_of(picture);
  std::vector<Find> all;
  for (const auto& [box, detections] : answer.regions) {
    const Region look = region_of(box);
    for (const Detection& detection : detections) {
      const Region found = region_of(detection.box);
      if (found.area() <= 0 || is_mostly_hidden(found, picture, settings)) continue;
      all.push_back({found, detection.classification, whole,
                     is_cut(found.x, look.x, whole.x) || is_cut(found.y, look.y, whole.y)});
    }
  }
  std::ranges::stable_sort(
      all, {}, [](const Find& find) { return std::pair(find.cut, -find.classification.confidence); });
  std::vector<Find> finds;
  for (Find& find : all) {
    if (std::ranges::none_of(finds, [&](const Find& surer) { return repeats(find, surer); }))
      finds.push_back(std::move(find));
  }
  for (Find& find : finds) note_occluders(find, finds);
  return finds;
}

void match_finds(std::span<const Target> targets, std::span<Find> finds, double min_confidence) {
  std::vector<bool> taken(targets.size());
  const auto match = [&](bool sure, bool recognised) {
    std::vector<Pairing> possible;
    for (int f = 0; f < std::ssize(finds); ++f) {
      const Find& find = finds[f];
      if (find.cut || find.target || sure != find.reaches(min_confidence)) continue;
      for (int t = 0; t < std::ssize(targets); ++t) {
        if (taken[t] || targets[t].recognition().recognised() != recognised) continue;
        if (const auto score = score_of(targets[t], find, sure)) possible.push_back({t, f, *score});
      }
    }
    for (const Pairing& pair : best_assignment(possible)) {
      taken[pair.row] = true;
      finds[pair.column].target = pair.row;
    }
  };
  for (const bool sure : {true, false}) {
    match(sure, true);
    match(sure, false);
  }
}

}  // namespace ocelli

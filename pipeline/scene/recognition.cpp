#include "pipeline/scene/recognition.h"

#include <algorithm>
#include <array>

namespace ocelli {
namespace {

// Of the earlier votes, at each new one. The last twenty or so decide, so a mistake made far away is mended.
constexpr float kept = 0.95F;
constexpr int many = 1000;  // counts stop here, as a parked car may be looked at for years

void count(int& counter) {
  counter = std::min(counter + 1, many);
}

}  // namespace

void Recognition::advance(Seconds step) {
  since_found_ += step;
  since_looked_ += step;
}

void Recognition::find(const Classification& seen, double min_confidence) {
  glimpse();
  count(clear_looks_);
  misses_ = 0;
  since_found_ = {};
  if (seen.confidence < static_cast<float>(min_confidence)) return;
  count(votes_);
  for (Counted& tally : tallies_) {
    tally.confidence *= kept;
    tally.votes *= kept;
  }
  auto own = std::ranges::find_if(tallies_, [&](const Counted& tally) {
    return tally.of.kind == seen.kind && tally.of.label == seen.label;
  });
  if (own == tallies_.end()) own = tallies_.insert(own, {seen});
  own->confidence += seen.confidence;
  own->votes += 1;
  elect();
}

void Recognition::miss() {
  glimpse();
  count(clear_looks_);
  count(misses_);
}

void Recognition::glimpse() {
  count(looks_);
  since_looked_ = {};
}

// The class comes first, so that "car" and "truck" do not split the vote.
void Recognition::elect() {
  std::array<float, object_class_names.size()> by_class{};
  const auto of_class = [&](const Counted& tally) -> float& {
    return by_class.at(static_cast<std::size_t>(tally.of.kind));
  };
  float votes = 0;
  for (const Counted& tally : tallies_) {
    of_class(tally) += tally.confidence;
    votes += tally.votes;
  }
  const Counted& best = *std::ranges::max_element(
      tallies_, {}, [&](const Counted& tally) { return std::pair(of_class(tally), tally.confidence); });
  winner_ = best.of;
  winner_.confidence = std::min(of_class(best) / votes, 1.0F);
}

}  // namespace ocelli

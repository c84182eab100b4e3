#include "pipeline/evidence/moment_search.h"

#include <algorithm>
#include <utility>

#include "pipeline/evidence/decode_kept.h"
#include "pipeline/scene/privacy.h"
#include "vision/error.h"

namespace ocelli {
namespace {

using namespace std::chrono_literals;

// For the picture that is shown next, and those that are sent ahead of it.
constexpr auto arrival_margin = 150ms;
// A stream that is late by more than this has stalled.
constexpr auto arrival_patience = 1s;
// In gray levels. Two codings of one moment differ by 1 to 3.
constexpr double alike = 5;
// Where the rates differ, no picture is of just that moment. The nearest is still far more alike than the
// rest.
constexpr double nearest_share = 0.4;
constexpr double most_for_nearest = 4 * alike;
constexpr auto first_search_delay = 5min;
constexpr int most_doublings = 8;

struct Candidate {
  Seconds lag;
  double difference;
};

Image copy_of(const DecodedPicture& picture) {
  Image image(picture.layout());
  picture.copy_to(image.view());
  return image;
}

}  // namespace

Instant taken_at(const Footage& footage, const FrameReport& report) {
  for (const KeptUnit& kept : footage.units(StreamRole::analysed)) {
    if (kept.unit.arrival == report.arrival && kept.unit.time == report.stream_time) return kept.taken;
  }
  return report.arrival;
}

MomentSearch::MomentSearch(std::shared_ptr<Footage> footage, const FrameReport& seen, Instant seen_at,
                           Instant event)
    : footage_(std::move(footage)), likeness_(seen), seen_at_(seen_at), event_(event) {}

Instant MomentSearch::at_lag(Seconds lag) const {
  return seen_at_ + std::chrono::round<Instant::duration>(lag);
}

bool MomentSearch::ready(Instant now) const {
  const Seconds lag = stage_ == Stage::searching ? unsearched_.back().most : footage_->alignment().lag;
  const Instant due = at_lag(lag) + arrival_margin;
  return footage_->latest_arrival(StreamRole::main) >= due || now > due + arrival_patience ||
         footage_->main_problem() != "";
}

bool MomentSearch::step() try {
  return stage_ == Stage::searching ? search() : try_lag();
} catch (const Error& error) {
  if (!picture_) problem_ = std::string("the main stream cannot be decoded: ") + error.what();
  return true;
}

bool MomentSearch::try_lag() {
  const bool last_try = std::exchange(stage_, Stage::searching) == Stage::second_try;
  const std::vector<KeptUnit> units = footage_->units(StreamRole::main);
  const auto nearest = std::ranges::min_element(units, {}, [&](const KeptUnit& kept) {
    return std::chrono::abs(kept.taken - event_) <= same_moment ? std::chrono::abs(kept.taken - seen_at_)
                                                                : Instant::duration::max();
  });
  picture_.reset();
  if (nearest != units.end() && std::chrono::abs(nearest->taken - event_) <= same_moment) {
    decode_kept(units, nearest->taken, nearest->taken,
                [&](const DecodedPicture& picture, const KeptUnit& kept) {
                  picture_ = {copy_of(picture), kept.unit.format->colorimetry};
                });
  }
  if (!picture_) {
    problem_ = footage_->main_problem().value_or("");
    if (problem_.empty()) problem_ = "the main stream has no picture of that moment";
    return true;
  }

  Alignment alignment = footage_->alignment();
  const Likeness::View view = likeness_.view_of(picture_->image.view());
  if (view.framing) alignment.framing = view.framing;
  const Framing framing = alignment.framing.value_or(Framing{});
  worst_difference_ = likeness_.shows_motion() ? likeness_.difference(picture_->image.view(), framing) : 0;
  const bool found = last_try || worst_difference_ <= alike;
  if (view.framing || view.unrelated || (found && likeness_.shows_motion()))
    alignment.unrelated = view.unrelated;
  const Instant now = Instant::clock::now();
  if (found && likeness_.shows_motion()) {
    alignment.checked = now;
    alignment.failed_searches = 0;
  }
  footage_->set_alignment(alignment);

  // Before the picture is cut, as an area may lie anywhere that an unknown framing allows.
  Image& image = picture_->image;
  const Size size = image.layout().size;
  if (const auto areas = footage_->placed(footage_->privacy(), StreamRole::main, size); !areas.empty())
    PrivacyMask(areas, image.layout(), privacy_margin(size)).blank(image.view(), picture_->colorimetry);
  if (framing != Framing{}) image = reframed(image.view(), framing, picture_->colorimetry);

  problem_ = found ? "" : "what moved was not found in the main stream, so the marks may be out of place";
  if (alignment.unrelated) problem_ = "the main stream seems to show another view";
  // Encoders and relays add up to a few seconds, and more often to the main stream.
  unsearched_ = {{4.5s, 7s}, {2.5s, 4.5s}, {-3s, -0.6s}, {0.6s, 2.5s}, {-0.6s, 0.6s}};
  if (std::chrono::abs(alignment.lag) > 0.3s)
    unsearched_.push_back({alignment.lag - 0.6s, alignment.lag + 0.6s});
  return found || now < alignment.next_search;
}

bool MomentSearch::search() {
  const Lags lags = unsearched_.back();
  unsearched_.pop_back();
  Alignment alignment = footage_->alignment();
  std::vector<Candidate> candidates;
  decode_kept(footage_->units(StreamRole::main), at_lag(lags.least - alignment.lag),
              at_lag(lags.most - alignment.lag), [&](const DecodedPicture& picture, const KeptUnit& kept) {
                const double difference =
                    likeness_.difference(copy_of(picture).view(), alignment.framing.value_or(Framing{}));
                candidates.push_back({kept.taken - seen_at_ + alignment.lag, difference});
                worst_difference_ = std::max(worst_difference_, difference);
              });

  const auto best = std::ranges::min_element(candidates, {}, &Candidate::difference);
  const bool stands_out = best != candidates.end() && best != candidates.begin() &&
                          best + 1 != candidates.end() &&
                          best->difference <= std::min(nearest_share * worst_difference_, most_for_nearest);
  if (stands_out || (best != candidates.end() && best->difference <= alike)) {
    // Of pictures that are equally alike, as while something stands still, the one that changes the lag
    // least.
    const Seconds before = alignment.lag;
    alignment.lag = std::ranges::min(candidates, {}, [&](const Candidate& each) {
                      return each.difference <= best->difference + 0.5 ? std::chrono::abs(each.lag - before)
                                                                       : Seconds::max();
                    }).lag;
    footage_->set_alignment(alignment);
    stage_ = Stage::second_try;
    return false;
  }
  if (!unsearched_.empty()) return false;
  alignment.checked = Instant::clock::now();
  alignment.next_search =
      *alignment.checked + first_search_delay * (1 << std::min(alignment.failed_searches++, most_doublings));
  footage_->set_alignment(alignment);
  return true;
}

}  // namespace ocelli

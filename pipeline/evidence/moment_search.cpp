#include "pipeline/evidence/moment_search.h"

#include <algorithm>
#include <utility>

#include "pipeline/evidence/kept_decoder.h"
#include "pipeline/scene/privacy.h"
#include "vision/error.h"

namespace ocelli {
namespace {

using namespace std::chrono_literals;

// Arrivals vary by about so much, so the pictures this near to the expected one are compared with it.
constexpr Seconds jitter = 110ms;
// For the pictures that are sent ahead of those that are shown next.
constexpr auto arrival_margin = 100ms;
// A stream that is late by more than this has stalled.
constexpr auto arrival_patience = 1s;
// Lags that are nearer than this are one picture's, dated twice.
constexpr Seconds same_picture = 5ms;
// In gray levels. Two codings of one moment differ by 1 to 3, and a walker's next frame by 5 to 10.
constexpr double alike = 5;
// Where the rates differ, no picture is of just that moment. The nearest is still far more alike than others.
constexpr double nearest_share = 0.5;
constexpr double most_for_nearest = 4 * alike;
constexpr Seconds longest_frame = 300ms;
constexpr auto first_search_delay = 5min;
constexpr int most_doublings = 8;

}  // namespace

Instant taken_at(const Footage& footage, const FrameReport& report) {
  for (const KeptUnit& kept : footage.units(StreamRole::analysed)) {
    if (kept.unit.arrival == report.arrival && kept.unit.time == report.stream_time) return kept.taken;
  }
  return report.arrival;
}

MomentSearch::MomentSearch(std::shared_ptr<Footage> footage, const FrameReport& seen, Instant seen_at,
                           Instant event)
    : footage_(std::move(footage)),
      likeness_(seen),
      seen_at_(seen_at),
      event_(event),
      known_lag_(footage_->alignment().lag) {
  // Encoders and relays add up to a few seconds, and more often to the main stream.
  unsearched_ = {{4.5s, 7s}, {2.5s, 4.5s}, {-3s, -0.6s}, {0.6s, 2.5s}, {-0.6s, 0.6s}};
  if (std::chrono::abs(known_lag_) > 0.3s) unsearched_.push_back({known_lag_ - 0.6s, known_lag_ + 0.6s});
  unsearched_.push_back({known_lag_ - jitter, known_lag_ + jitter});
}

Instant MomentSearch::at_lag(Seconds lag) const {
  return seen_at_ + std::chrono::round<Instant::duration>(lag);
}

bool MomentSearch::ready(Instant now) const {
  const Instant due = at_lag(unsearched_.back().most) + arrival_margin;
  return footage_->latest_arrival(StreamRole::main) >= due || now > due + arrival_patience ||
         footage_->main_problem() != "";
}

bool MomentSearch::step() {
  try {
    const bool first = !std::exchange(begun_, true);
    if (!first || expect()) compare(unsearched_.back());
    unsearched_.pop_back();
    if (picture_ && likeness_.shows_motion() && !found()) {
      footage_->align([](Alignment& alignment) { alignment.doubted = true; });
      if (!unsearched_.empty() && Instant::clock::now() >= footage_->alignment().next_search) return false;
    }
  } catch (const Error& error) {
    problem_ = std::string("the main stream cannot be decoded: ") + error.what();
  }
  end();
  return true;
}

// Whether the main stream has a picture of the event, by the lag as it was known.
bool MomentSearch::expect() {
  std::optional<Seconds> nearest;
  for (const KeptUnit& kept : footage_->arrivals(StreamRole::main)) {
    const Seconds lag = kept.taken - seen_at_;
    if (std::chrono::abs(kept.taken - event_ - known_lag_) > same_moment) continue;
    if (!nearest || std::chrono::abs(lag - known_lag_) < std::chrono::abs(*nearest - known_lag_))
      nearest = lag;
  }
  if (!nearest) return false;
  expected_lag_ = *nearest;
  Lags& first = unsearched_.back();
  const Seconds around = likeness_.shows_motion() ? jitter : same_picture;
  first = {expected_lag_ - around, expected_lag_ + around};
  return true;
}

void MomentSearch::compare(Lags lags) {
  decode_kept(footage_->arrivals(StreamRole::main), at_lag(lags.least), at_lag(lags.most),
              [&](const DecodedPicture& decoded, const KeptUnit& kept) {
                const Seconds lag = kept.taken - seen_at_;
                const auto known = differences_.lower_bound(lag - same_picture);
                if (known != differences_.end() && known->first < lag + same_picture) return;
                Picture picture{Image(decoded.layout()), kept.unit.format->colorimetry};
                decoded.copy_to(picture.image.view());
                if (differences_.empty()) look_at(picture);
                const double difference = likeness_.difference(
                    picture.image.view(), footage_->alignment().framing.value_or(Framing{}));
                differences_[lag] = difference;
                // Of pictures that are equally alike, as while something stands still, the expected one.
                const Seconds change = std::chrono::abs(lag - expected_lag_);
                const bool expected = !picture_ && change < 2 * same_picture;
                const double cost = difference + (expected ? 0 : 1 + std::min(change.count(), 1.0));
                if (expected) {
                  picture_ = picture;
                  expected_difference_ = difference;
                }
                if (!best_ || cost < best_->cost) best_ = {std::move(picture), lag, difference, cost};
              });
}

bool MomentSearch::found() const {
  if (!best_ || best_->difference > most_for_nearest) return false;
  const auto best = differences_.find(best_->lag);
  const auto next = std::next(best);
  // At the edge of what has been compared, the next picture may be more alike still.
  const bool between = best != differences_.begin() && best->first - std::prev(best)->first < longest_frame &&
                       next != differences_.end() && next->first - best->first < longest_frame;
  const double worst =
      std::ranges::max_element(differences_, {}, [](const auto& each) { return each.second; })->second;
  return best_->difference <= alike || (between && best_->difference <= nearest_share * worst);
}

// Most of a view stands still, so any moment's picture tells how it is framed.
void MomentSearch::look_at(const Picture& picture) {
  const Likeness::View view = likeness_.view_of(picture.image.view());
  footage_->align([&](Alignment& alignment) {
    if (view.framing) alignment.framing = view.framing;
    alignment.unrelated = view.unrelated.value_or(alignment.unrelated);
  });
}

Alignment MomentSearch::note_outcome(bool matched) {
  Alignment now;
  footage_->align([&](Alignment& alignment) {
    if (matched || unsearched_.empty()) alignment.checked = Instant::clock::now();
    if (matched && best_) {
      if (std::chrono::abs(best_->lag - expected_lag_) > 2 * same_picture) alignment.lag = best_->lag;
      alignment.doubted = false;
      alignment.failed_searches = 0;
      alignment.next_search = {};
    } else if (unsearched_.empty()) {
      const int doublings = std::min(alignment.failed_searches++, most_doublings);
      alignment.next_search = Instant::clock::now() + first_search_delay * (1 << doublings);
    }
    now = alignment;
  });
  return now;
}

void MomentSearch::end() {
  const bool matched = likeness_.shows_motion() && found();
  if (matched && best_) picture_ = std::move(best_->picture);
  if (!picture_) {
    if (problem_.empty()) problem_ = footage_->main_problem().value_or("");
    if (problem_.empty()) problem_ = "the main stream has no picture of that moment";
    return;
  }
  problem_.clear();
  look_at(*picture_);
  const Alignment now = note_outcome(matched);

  if (!matched && likeness_.shows_motion()) problem_ = "what moved was not found in the main stream";
  if (now.unrelated) problem_ = "the main stream seems to show another view";
  // A small picture of the event is worth more than a large one without it.
  if (!matched && expected_difference_ > most_for_nearest) return picture_.reset();

  // Before the picture is cut, as an area may lie anywhere that an unknown framing allows.
  Image& image = picture_->image;
  const Size size = image.layout().size;
  std::vector<Framing>& framings = picture_->framings = footage_->framings(size);
  if (const auto areas = on_main(footage_->privacy(), framings); !areas.empty())
    PrivacyMask(areas, image.layout(), privacy_margin(size)).blank(image.view(), picture_->colorimetry);
  if (framings.size() == 1 && framings.front() != Framing{})
    image = reframed(image.view(), std::exchange(framings.front(), {}), picture_->colorimetry);
}

}  // namespace ocelli

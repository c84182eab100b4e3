#include "pipeline/evidence/recording.h"

#include <algorithm>
#include <utility>

namespace ocelli {
namespace {

using namespace std::chrono_literals;

// A segment ends at the first keyframe after the one, so that it plays alone, or else after the other, which
// bounds what a crash loses.
constexpr auto shortest_segment = 1900ms;
constexpr auto longest_segment = 3s;
constexpr std::size_t most_segment_bytes = std::size_t{32} << 20;
// A longer step in the main stream is filled from the analysed one.
constexpr auto longest_step = 1500ms;
constexpr auto longest_step_at_break = 200ms;
constexpr auto longest_silence = 2s;
constexpr auto most_lead = 4s;  // of the main stream, before the analysed one

}  // namespace

std::span<const KeptUnit> Recording::Track::take(std::span<const KeptUnit> units, Instant from, Instant until,
                                                 Instant now) {
  std::size_t first = keyframe_for(units, from);
  if (first == units.size() || (next_ > 0 && latest_ >= until)) return {};
  Instant run_from = from;
  // A quicker arrival dates the pictures before it earlier, which must not put `from` past any of them.
  const bool goes_on = from <= latest_ && next_ >= units.front().number;
  if (!goes_on && next_ < units[first].number) {
    end_run();
  } else {
    first = std::min<std::size_t>(next_ - units.front().number, units.size());
    if (first == units.size()) return {};
    if (!run_) {
      run_from = std::max(from, units[first].taken);
      first = keyframe_for(units, units[first].taken);
    }
  }

  std::size_t end = first;
  for (bool past = false; end < units.size(); ++end) {
    const KeptUnit& kept = units[end];
    // Pictures that are sent after the last and shown before it belong to it.
    if (past && kept.taken > latest_) break;
    past = past || kept.taken >= until;
    if (!kept.follows) end_run();
    if (!run_) run_ = std::make_shared<Run>(Run{role_, blanked_, run_from});
    hold(kept, now);
  }
  return units.subspan(first, end - first);
}

void Recording::Track::hold(const KeptUnit& kept, Instant now) {
  const auto length = held_.empty() ? 0s : kept.taken - held_.front().taken;
  if (length >= (kept.unit.keyframe ? shortest_segment : longest_segment) || held_bytes_ > most_segment_bytes)
    flush();
  if (held_.empty()) held_since_ = now;
  held_.push_back(kept);
  held_bytes_ += kept.unit.bytes.size();
  next_ = kept.number + 1;
  latest_ = std::max(latest_, kept.taken);
}

void Recording::Track::set_blanked(bool blanked) {
  if (blanked == blanked_) return;
  if (blanked && !held_.empty()) {
    next_ = held_.front().number;
    latest_ = held_.front().taken;
    held_.clear();
    held_bytes_ = 0;
  }
  end_run();
  blanked_ = blanked;
}

void Recording::Track::flush() {
  held_bytes_ = 0;
  if (!held_.empty()) outlet_({run_, std::exchange(held_, {})});
}

void Recording::Track::flush_if_old(Instant now) {
  if (now - held_since_ > longest_segment) flush();
}

void Recording::Track::end_run() {
  if (run_ && blanked_) outlet_({run_, std::exchange(held_, {}), true});
  flush();
  run_ = nullptr;
}

void Recording::Track::forget() {
  end_run();
  next_ = 0;
  latest_ = {};
}

void Recording::Track::redate(Instant::duration by) {
  latest_ += by;
  for (KeptUnit& kept : held_) kept.taken += by;
}

Recording::Recording(std::shared_ptr<Footage> footage, Outlet outlet)
    : footage_(std::move(footage)), outlet_(std::move(outlet)) {}

void Recording::advance(Instant from, Instant until, Instant now, bool spare_main) {
  if (const Seconds lag = footage_->alignment().lag; lag != lag_) {
    const bool main_leads = main_.latest() >= covered_;
    main_.redate(std::chrono::round<Instant::duration>(std::exchange(lag_, lag) - lag));
    if (main_leads) covered_ = main_.latest();
  }
  const bool blanked = !footage_->privacy().empty();
  const bool had_blanked = main_.blanked();
  for (Track* const track : {&main_, &analysed_}) track->set_blanked(blanked);
  if (blanked && !had_blanked) covered_ = std::min(covered_, std::max(main_.latest(), analysed_.latest()));
  covered_ = std::max(covered_, from);
  main_from_ = std::max(main_from_, from);

  const std::optional<std::string> problem = footage_->main_problem();
  std::string unfit;
  if (spare_main) unfit = "the main stream could not be blanked fast enough";
  if (blanked && footage_->alignment().unrelated) unfit = "the main stream seems to show another view";
  if (!problem || !unfit.empty()) {
    main_.end_run();
    take_analysed(until, now, problem ? unfit : "");
    main_from_ = covered_;
  } else {
    take_main(until, now, problem->empty() ? "the main stream was interrupted" : *problem);
  }
  for (Track* const track : {&main_, &analysed_}) track->flush_if_old(now);
  hold_ = footage_->hold(covered_ - most_lead);
}

// `missing` is why the analysed stream fills in, where it has to.
void Recording::take_main(Instant until, Instant now, const std::string& missing) {
  const std::vector<KeptUnit> units = footage_->units(StreamRole::main);
  for (const KeptUnit& kept : main_.take(units, main_from_, until, now)) {
    if (kept.taken - covered_ > (kept.follows ? longest_step : longest_step_at_break))
      take_analysed(std::min(kept.taken, until), now, missing);
    covered_ = std::max(covered_, kept.taken);
  }
  if (now - footage_->latest_arrival(StreamRole::main) > longest_silence) take_analysed(until, now, missing);
}

void Recording::take_analysed(Instant until, Instant now, const std::string& reason) {
  if (covered_ >= until) return;
  const std::vector<KeptUnit> units = footage_->units(StreamRole::analysed);
  if (analysed_.take(units, covered_, until, now).empty()) return;
  covered_ = std::max(covered_, analysed_.latest());
  if (reason.empty()) return;
  replaced_until_ = covered_;
  replacement_reason_ = reason;
}

void Recording::flush() {
  for (Track* const track : {&main_, &analysed_}) track->flush();
}

// A blanked run ends, so as not to keep its decoder. A plain one may go on in the middle of a group of
// pictures.
void Recording::rest() {
  for (Track* const track : {&main_, &analysed_}) track->blanked() ? track->end_run() : track->flush();
  hold_ = nullptr;
}

void Recording::start_over() {
  for (Track* const track : {&main_, &analysed_}) track->forget();
  covered_ = main_from_ = {};
}

}  // namespace ocelli

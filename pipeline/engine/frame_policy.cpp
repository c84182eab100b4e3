#include "pipeline/engine/frame_policy.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace ocelli {
namespace {

// A little under the interval of `least_fps`, so that jitter does not cost every other keyframe.
constexpr Seconds keyframe_spacing{0.8 / least_fps};

}  // namespace

void FramePolicy::set_budget(const FrameBudget& budget) {
  const bool decoded_all = !std::exchange(budget_, budget).keyframes_only;
  if (!budget.keyframes_only || !decoded_all) return;
  // Its backlog would keep the decoder as busy as before.
  thinned_ = true;
  refresh_left_ = 0;
  shed_undecoded(queue_.clear());
}

void FramePolicy::end_connection() {
  ++connection_;
  queue_.mark_gap();
  samples_ = {};
}

void FramePolicy::end_source() {
  end_connection();
  queue_.clear();
  decoder_flushed();
  budget_ = {};
  retry_at_.reset();
  decoder_opens();  // the next source may stream while this one's decoder still waits to be closed
}

bool FramePolicy::offer(AccessUnit unit) {
  statistics_.received(unit);
  samples_.received(unit.time, unit.keyframe);
  if (retry_at_ && unit.arrival < *retry_at_) {
    statistics_.skipped();
    return true;
  }
  if (catch_up_by_ && unit.arrival > *catch_up_by_) catch_up_by_.reset();
  const bool fits = fits_budget(unit);
  const bool alone = fits && thinned_ && refresh_left_ == 0;
  if (alone || !budget_.keyframes_only) stalls_.needs_picture();
  if (!fits) {
    queue_.mark_gap();
    shed_undecoded(1);
    return budget_.keyframes_only;
  }
  statistics_.offered_for_decoding();
  discard(queue_.push({std::move(unit), connection_, alone}, catching_up()), DropReason::decode_queue);
  return !queue_.broken();
}

// At keyframes only, a keyframe that refreshes the picture gradually comes with all that it takes to make one
// whole picture. A camera gets all its frames back at a keyframe, since those before it cannot be decoded.
bool FramePolicy::fits_budget(const AccessUnit& unit) {
  if (unit.keyframe || refresh_left_ > 0) thinned_ = budget_.keyframes_only;
  if (!thinned_) {
    refresh_left_ = 0;
    return true;
  }
  if (refresh_left_ > 0) {
    refresh_left_ = unit.keyframe ? std::min(refresh_left_ - 1, unit.recovery_frames) : refresh_left_ - 1;
    return true;
  }
  if (!unit.keyframe || unit.arrival < next_keyframe_) return false;
  refresh_left_ = unit.recovery_frames;
  const double fps = statistics_.stream_fps() > 0 ? statistics_.stream_fps() : StreamInfo{}.fps;
  const Seconds refresh_spacing{refresh_left_ > 0 ? (refresh_left_ + 1) / (refreshing_share * fps) : 0};
  next_keyframe_ =
      unit.arrival + std::chrono::round<Instant::duration>(std::max(keyframe_spacing, refresh_spacing));
  shed_undecoded(queue_.clear());  // one that still waits is out of date
  return true;
}

void FramePolicy::lost_to_damage() {
  queue_.mark_gap();
  refresh_left_ = 0;
  if (!budget_.keyframes_only) stalls_.met_damage();
  lose(DropReason::damaged);
}

const AccessUnit* FramePolicy::next() {
  while (!queue_.empty()) {
    const QueuedAccessUnit& front = queue_.front();
    const bool decodable = recovery_.decodable(front.unit);
    if (decodable && !may_leave_out(front)) return &front.unit;
    PendingPicture picture = follow(queue_.pop());
    statistics_.spared_decoding();
    picture.left_out = true;
    if (decodable) {
      if (!catching_up()) stalls_.spares_picture();
      pending_.add(picture, passed_);
    } else {
      statistics_.skipped();
    }
  }
  return nullptr;
}

// Whether nothing needs the picture. Every picture that is shown before a disposable one has come before it.
bool FramePolicy::may_leave_out(const QueuedAccessUnit& queued) const {
  const AccessUnit& unit = queued.unit;
  // One field of a picture cannot go without the other.
  if (!unit.disposable || unit.format->interlaced || queued.after_gap || queued.alone) return false;
  if (catching_up() && queue_.size() > 1) return true;
  if ((fps_ <= 0 && budget_.share >= 1) || queued.connection != latest_connection_) return false;
  // B-frames whose times only rise, as in AVI, have decoding times. Those do not say when a picture is shown.
  const std::optional<MediaTime> held = pending_.latest_held();
  if (held && *held <= unit.time && statistics_.seen_b_frames()) return false;

  FrameSelector ahead = selector_;
  for (const PendingPicture& before : pending_.shown_before(unit.time)) {
    if (before.whole) {
      ahead.advance(before.time, rate());
    } else {
      ahead.pass(before.time);
    }
  }
  return ahead.advance(unit.time, rate()) != Fate::analysed;
}

PendingPicture FramePolicy::follow(const QueuedAccessUnit& queued) {
  return {.time = queued.unit.time,
          .arrival = queued.unit.arrival,
          .connection = queued.connection,
          .whole = recovery_.follow(queued.unit, queued.after_gap)};
}

QueuedAccessUnit FramePolicy::take(bool for_new_decoder) {
  QueuedAccessUnit taken = queue_.pop();
  taken.after_gap = taken.after_gap || for_new_decoder;
  taken.stale = catching_up() && !queue_.empty();
  pending_.add(follow(taken), passed_);
  taken_time_ = taken.unit.time;
  held_after_.reset();
  if (taken.after_gap) held_after_ = 1;
  if (taken.alone) held_after_ = 0;
  return taken;
}

void FramePolicy::decoder_finished(Instant now) {
  if (const auto held = std::exchange(held_after_, std::nullopt)) pending_.pass_all_but(*held, passed_);
  if (queue_.empty()) catch_up_by_.reset();
  if (catch_up_by_) catch_up_by_ = std::min(*catch_up_by_, now + longest_catch_up);
}

void FramePolicy::decoder_met_damage() {
  pending_.forget(taken_time_);
  stalls_.met_damage();
  lose(DropReason::damaged);
  discard(queue_.skip_to_keyframe(), DropReason::damaged);
}

void FramePolicy::decoder_failed(Instant now) {
  retry_at_ = now + retry_interval;
  decoder_flushed();
  // Nothing is queued until the retry, so a keyframe kept here would be followed by a gap.
  discard(queue_.clear(), DropReason::damaged);
}

bool FramePolicy::cancel_retry() {
  return std::exchange(retry_at_, std::nullopt).has_value();
}

std::optional<FrameInfo> FramePolicy::select(const QueuedAccessUnit& from, MediaTime stream_time) {
  const PendingPicture own =
      pending_.take(stream_time, passed_)
          .value_or(PendingPicture{stream_time, from.unit.arrival, from.connection, !recovery_.under_way()});
  if (own.connection != connection_) {
    statistics_.skipped();
    return std::nullopt;
  }
  const Instant released = std::max(own.arrival, from.unit.arrival);
  const auto pause = released - std::exchange(latest_arrival_, released);
  if (std::exchange(latest_connection_, connection_) != connection_)
    selector_.resume_after(std::chrono::duration_cast<MediaTime>(pause));

  if (from.stale || !own.whole) {
    selector_.pass(stream_time);
    if (budget_.keyframes_only) {
      shed_undecoded(1);
    } else {
      statistics_.skipped();
    }
    return std::nullopt;
  }
  stalls_.got_picture();
  if (const Fate fate = selector_.advance(stream_time, rate()); fate != Fate::analysed) {
    count(fate);
    return std::nullopt;
  }
  stalls_.needs_result();
  statistics_.offered_for_analysis();
  return FrameInfo{.number = timeline().number(),
                   .offset = timeline().offset(),
                   .stream_time = stream_time,
                   .arrival = own.arrival,
                   .released = released,
                   .connection = connection_,
                   .after_shed = std::exchange(after_shed_, false),
                   .block_stats = samples_.next(stream_time, timeline().offset())};
}

// It is the turn of a picture that does not come.
void FramePolicy::pass(const PendingPicture& picture) {
  if (!picture.left_out || picture.connection != connection_ || connection_ != latest_connection_)
    return statistics_.skipped();
  FrameSelector advanced = selector_;
  const Fate fate = picture.whole ? advanced.advance(picture.time, rate()) : Fate::analysed;
  if (fate == Fate::analysed) {
    // The decoder was catching up, or the rate has been raised since.
    selector_.pass(picture.time);
    return statistics_.skipped();
  }
  selector_ = advanced;
  count(fate);
}

void FramePolicy::count(Fate fate) {
  if (fate == Fate::skipped) return statistics_.skipped();
  after_shed_ = true;
  statistics_.shed();
}

double FramePolicy::wanted_fps() const {
  return fps_ > 0 ? std::min(fps_, statistics_.stream_fps()) : statistics_.stream_fps();
}

// Which picture an access unit would have made is not known, so the share that `fps` asks for counts as
// wanted, and the rest as skipped.
bool FramePolicy::would_be_wanted() {
  undecoded_share_ += wanted_fps() > 0 ? wanted_fps() / statistics_.stream_fps() : 1;
  if (undecoded_share_ < 1) {
    statistics_.skipped();
    return false;
  }
  undecoded_share_ -= 1;
  return true;
}

void FramePolicy::discard(std::size_t units, DropReason reason) {
  for (; units > 0; --units) {
    if (catching_up() || retry_at_) {
      statistics_.skipped();
    } else {
      lose(reason);
    }
  }
}

void FramePolicy::lose(DropReason reason) {
  if (would_be_wanted()) statistics_.dropped(reason);
}

void FramePolicy::shed_undecoded(std::size_t units) {
  for (; units > 0; --units) {
    if (would_be_wanted()) count(Fate::shed);
  }
}

StallDetector::Lack FramePolicy::awaited() const {
  using Lack = StallDetector::Lack;
  if (queue_.empty() && (queue_.broken() || (thinned_ && !budget_.keyframes_only))) return Lack::keyframe;
  if (catching_up()) return Lack::decoder;
  if (queue_.size() > 1) return Lack::decoding_time;
  return recovery_.under_way() ? Lack::refresh : Lack::pictures;
}

ShedStatus FramePolicy::shed_status() const {
  if (!budget_.cause) return {};
  const std::string_view cause = to_string(*budget_.cause);
  if (!budget_.keyframes_only) {
    const double fps = wanted_fps() * budget_.share;
    return {ShedLevel::reduced_rate, fps,
            fmt::format("{} is exhausted: {:.1f} of {:.1f} frames a second are analysed", cause, fps,
                        wanted_fps())};
  }
  const double keyframe_fps = 1 / std::max(statistics_.keyframe_interval().count(), 1 / least_fps);
  const std::string why = budget_.flooding ? "it sends far more frames a second than its stream can have"
                                           : fmt::format("{} is exhausted", cause);
  return {ShedLevel::keyframes_only, std::min(keyframe_fps, wanted_fps()),
          why + ": only keyframes are decoded"};
}

}  // namespace ocelli

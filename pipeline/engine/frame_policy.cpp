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
  shed_undecoded(queue_.clear());
}

void FramePolicy::end_connection() {
  ++connection_;
  samples_ = {};
}

void FramePolicy::end_source() {
  end_connection();
  queue_.clear();
  budget_ = {};
  retry_at_.reset();
  decoder_opens();  // the next source may stream while this one's decoder still waits to be closed
}

void FramePolicy::offer(AccessUnit unit) {
  statistics_.received(unit);
  samples_.received(unit.time, unit.keyframe);
  if (retry_at_ && unit.arrival < *retry_at_) return statistics_.skipped();
  if (catch_up_by_ && unit.arrival > *catch_up_by_) catch_up_by_.reset();
  if (!fits_budget(unit)) return shed_undecoded(1);
  statistics_.offered_for_decoding();
  discard(queue_.push({std::move(unit), connection_, thinned_}, catching_up()), DropReason::decode_queue);
}

// A camera gets all its frames back at a keyframe, since those before it cannot be decoded.
bool FramePolicy::fits_budget(const AccessUnit& unit) {
  if (unit.keyframe) thinned_ = budget_.keyframes_only;
  if (!thinned_) return true;
  if (!unit.keyframe || unit.arrival < next_keyframe_) return false;
  next_keyframe_ = unit.arrival + std::chrono::round<Instant::duration>(keyframe_spacing);
  shed_undecoded(queue_.clear());  // one that still waits is out of date
  return true;
}

QueuedAccessUnit FramePolicy::take() {
  QueuedAccessUnit taken = queue_.pop();
  taken.stale = catching_up() && !queue_.empty();
  return taken;
}

void FramePolicy::decoder_finished(Instant now) {
  if (queue_.empty()) catch_up_by_.reset();
  if (catch_up_by_) catch_up_by_ = std::min(*catch_up_by_, now + longest_catch_up);
}

void FramePolicy::decoder_met_damage() {
  lose(DropReason::damaged);
  discard(queue_.skip_to_keyframe(), DropReason::damaged);
}

void FramePolicy::decoder_failed(Instant now) {
  retry_at_ = now + retry_interval;
  // Nothing is queued until the retry, so a keyframe kept here would be followed by a gap.
  discard(queue_.clear(), DropReason::damaged);
}

bool FramePolicy::cancel_retry() {
  return std::exchange(retry_at_, std::nullopt).has_value();
}

std::optional<FrameInfo> FramePolicy::select(const QueuedAccessUnit& from, MediaTime stream_time) {
  if (from.connection != connection_) {
    statistics_.skipped();
    return std::nullopt;
  }
  const auto pause = from.unit.arrival - std::exchange(latest_arrival_, from.unit.arrival);
  if (std::exchange(latest_connection_, connection_) != connection_)
    timeline_.resume_after(std::chrono::duration_cast<MediaTime>(pause));
  timeline_.advance(stream_time);

  // A stale picture must not use up the turn of the first that is analysed.
  if (!due(from.stale ? 0 : fps_) || from.stale) {
    statistics_.skipped();
    return std::nullopt;
  }
  credit_ += budget_.share;
  if (credit_ < 1) {
    shed();
    return std::nullopt;
  }
  credit_ -= 1;
  statistics_.offered_for_analysis();
  return FrameInfo{.number = timeline_.number(),
                   .offset = timeline_.offset(),
                   .arrival = from.unit.arrival,
                   .connection = connection_,
                   .after_shed = std::exchange(after_shed_, false),
                   .block_stats = samples_.next(stream_time, timeline_.offset())};
}

// Whether this rate asks for the latest picture.
bool FramePolicy::due(double fps) {
  const MediaTime offset = timeline_.offset();
  if (fps <= 0) {
    due_ = offset;
    return true;
  }
  const auto interval = std::chrono::round<MediaTime>(Seconds(std::min(1 / fps, 86400.0)));
  // Half a step of grace takes the picture nearest to each due time, however the timestamps jitter.
  const MediaTime grace = timeline_.usual_step() / 2;
  due_ = std::min(due_, offset + interval + grace);  // in case `fps` has been raised
  if (offset + grace < due_) return false;
  due_ = std::max(due_, offset - 2 * grace) + interval;
  return true;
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

void FramePolicy::discard(std::size_t count, DropReason reason) {
  for (; count > 0; --count) {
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

void FramePolicy::shed_undecoded(std::size_t count) {
  for (; count > 0; --count) {
    if (would_be_wanted()) shed();
  }
}

void FramePolicy::shed() {
  after_shed_ = true;
  statistics_.shed();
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
  return {ShedLevel::keyframes_only, std::min(keyframe_fps, wanted_fps()),
          fmt::format("{} is exhausted: only keyframes are decoded", cause)};
}

}  // namespace ocelli

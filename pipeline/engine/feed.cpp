#include "pipeline/engine/feed.h"

#include <limits>
#include <utility>

namespace ocelli {
namespace {

constexpr std::chrono::seconds retry_interval{10};
// A decoder that has not caught up this long after it was opened is behind, and its drops count.
constexpr std::chrono::seconds longest_catch_up{4};
// A little under the interval of `least_fps`, so that jitter does not cost every other keyframe.
constexpr Seconds keyframe_spacing{0.8 / least_fps};

}  // namespace

Feed::Feed(std::shared_ptr<const FeedContext> context, std::shared_ptr<Camera> camera, const CameraSpec& spec)
    : context_(std::move(context)),
      camera_(std::move(camera)),
      choice_(spec.decoder),
      lane_(context_->scheduler.open(
          {.dropped = [owner = camera_](DropReason reason) { owner->dropped(reason); },
           .analysed = [owner = camera_](AnalysedFrame frame) { owner->report(std::move(frame)); }},
          spec.priority)),
      decoder_(context_->device, spec.decoder),
      units_(decoder_, *camera_, context_->scheduler, lane_),
      priority_(spec.priority) {}

void Feed::close(Closing closing) {
  const std::lock_guard lock(mutex_);
  closed_ = closing;
  self_ = shared_from_this();
  queue_ = {};
  context_->scheduler.close(lane_);
  camera_->set_route(DecodeRoute::none, "", false);
  camera_->set_grant({});
  if (!posted_) post_next();
}

void Feed::set_priority(int priority) {
  const std::lock_guard lock(mutex_);
  priority_ = priority;
  context_->scheduler.set_priority(lane_, priority);
}

std::optional<CameraLoad> Feed::take_load() {
  const std::lock_guard lock(mutex_);
  const StageLoad decode = std::exchange(load_, {});
  const Seconds decoding = std::exchange(decoding_, {});
  std::optional<CameraLoad> load = closed_ ? std::nullopt : camera_->take_load();
  if (load) {
    load->priority = priority_;
    load->opening = opening_;
    load->decode = decode;
    load->decoding = decoding;
  }
  return load;
}

void Feed::grant(const Grant& grant) {
  const std::lock_guard lock(mutex_);
  if (closed_ || grant == grant_) return;
  const bool had_every_unit = !std::exchange(grant_, grant).keyframes_only;
  camera_->set_grant(grant);
  if (!grant.keyframes_only || !had_every_unit) return;
  // Its backlog would keep the decoder as busy as before.
  thinned_ = true;
  for (std::size_t units = queue_.clear(); units > 0; --units) camera_->shed_unit();
}

void Feed::on_state(CameraState state, const std::string& reason) {
  const std::lock_guard lock(mutex_);
  captured_ = state == CameraState::streaming;
  retry_.reset();
  camera_->set_state(state, reason);
}

void Feed::on_unit(AccessUnit unit) {
  const std::lock_guard lock(mutex_);
  const std::uint64_t connection = camera_->received(unit);
  if (retry_ && unit.arrival < *retry_) return camera_->skipped();
  if (unit.arrival > catch_up_by_) opening_ = false;
  if (sheds(unit)) return camera_->shed_unit();
  ++load_.offered;
  count_discarded(queue_.push({std::move(unit), connection, thinned_}, opening_), DropReason::decode_queue);
  if (!posted_) post_next();
}

// A camera gets all its units back at a keyframe, since those before it cannot be decoded.
bool Feed::sheds(const AccessUnit& unit) {
  if (unit.keyframe) thinned_ = grant_.keyframes_only;
  if (!thinned_) return false;
  if (!unit.keyframe || unit.arrival < next_keyframe_) return true;
  next_keyframe_ = unit.arrival + std::chrono::round<Instant::duration>(keyframe_spacing);
  // One that still waits is out of date.
  for (std::size_t units = queue_.clear(); units > 0; --units) camera_->shed_unit();
  return false;
}

void Feed::on_damaged_unit() {
  camera_->lost_unit(DropReason::damaged);
}

void Feed::count_discarded(std::size_t units, DropReason reason) {
  for (; units > 0; --units) {
    if (opening_ || retry_) {
      camera_->skipped();
    } else {
      camera_->lost_unit(reason);
    }
  }
}

WorkerPool& Feed::running_pool() const {
  return decoder_.route() == DecodeRoute::hardware ? context_->hardware : context_->software;
}

void Feed::post_next() {
  posted_ = closed_ || !queue_.empty();
  if (closed_) return post_closing();
  if (!posted_) return;
  const bool must_open = decoder_.must_open(*queue_.front().unit.format);
  if (must_open) {
    opening_ = true;
    catch_up_by_ = Instant::max();
  }
  const auto steps = [this, must_open, started = false]() mutable {
    using Step = WorkerPool::Step;
    if (!std::exchange(started, true)) return start_next(must_open) ? Step::more : Step::last;
    const Step step = units_.advance();
    if (step == Step::last) conclude(must_open);
    return step;
  };
  (must_open ? context_->opener : running_pool()).post_steps(steps, priority_);
}

// Ahead of every other task, as one of those may need what this decoder holds.
void Feed::post_closing() {
  (closed_ == Closing::alone ? context_->opener : running_pool())
      .post(
          [this] {
            decoder_.close();
            std::shared_ptr<Feed> last;
            const std::lock_guard lock(mutex_);
            last.swap(self_);
          },
          std::numeric_limits<std::int64_t>::max());
}

// False if there is no unit to start after all.
bool Feed::start_next(bool may_open) {
  std::unique_lock lock(mutex_);
  // A keyframe may have replaced what the queue held when this was posted.
  if (queue_.empty() || (!may_open && decoder_.must_open(*queue_.front().unit.format))) {
    post_next();
    return false;
  }
  QueuedUnit next = queue_.pop();
  const bool stale = opening_ && !queue_.empty();
  lock.unlock();

  prompt_ = std::chrono::steady_clock::now() - next.unit.arrival <=
            prompt_share_of_budget * context_->options.latency_budget;
  units_.start(std::move(next), stale,
               [this, may_open](const AccessUnit& unit) { return !may_open || pass_gate(unit); });
  return true;
}

void Feed::conclude(bool may_open) {
  const auto [took, failure] = units_.take_outcome();
  const std::lock_guard lock(mutex_);
  if (closed_) return post_next();
  ++load_.served;
  if (prompt_) ++load_.prompt;
  if (may_open) {
    catch_up_by_ = std::chrono::steady_clock::now() + longest_catch_up;
  } else {
    decoding_ += took;
  }
  if (may_open || failure)
    camera_->set_route(decoder_.route(), decoder_.fallback_reason(), decoder_.shared());
  if (failure) {
    recover(*failure);
  } else if (std::exchange(retry_, std::nullopt) && captured_) {
    camera_->set_state(CameraState::streaming, "");
  }
  if (queue_.empty()) opening_ = false;
  post_next();
}

bool Feed::pass_gate(const AccessUnit& keyframe) {
  const StreamGate& gate = context_->options.gate;
  if (!gate) return true;
  const auto current = [this] {
    const std::lock_guard lock(mutex_);
    return !closed_;
  };
  decoder_.choose(gate({camera_->id(), camera_->stream_of(keyframe), choice_, current}));
  return current();
}

void Feed::recover(const Error& error) {
  if (error.code() == ErrorCode::device_failed) context_->device_failed(error);
  if (error.code() == ErrorCode::damaged) {
    camera_->lost_unit(DropReason::damaged);
    return count_discarded(queue_.skip_to_keyframe(), DropReason::damaged);
  }
  retry_ = std::chrono::steady_clock::now() + retry_interval;
  if (captured_) camera_->set_state(CameraState::offline, std::string("cannot decode: ") + error.what());
  // Units are not queued until the retry, so a keyframe kept here would be followed by a gap.
  count_discarded(queue_.clear(), DropReason::damaged);
}

}  // namespace ocelli

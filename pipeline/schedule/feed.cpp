#include "pipeline/schedule/feed.h"

#include <utility>

namespace ocelli {
namespace {

constexpr std::chrono::seconds retry_interval{10};

}  // namespace

Feed::Feed(const FeedContext& context, std::shared_ptr<Camera> camera, DecoderChoice choice)
    : context_(context),
      camera_(std::move(camera)),
      choice_(choice),
      lane_(context.scheduler.open(
          {.dropped = [owner = camera_](DropReason reason) { owner->dropped(reason); },
           .analysed = [owner = camera_](AnalysedFrame frame) { owner->report(std::move(frame)); }})),
      decoder_(context.device, choice) {}

void Feed::close() {
  const std::lock_guard lock(mutex_);
  closed_ = true;
  queue_ = {};
  context_.scheduler.close(lane_);
  if (!posted_) post_next();
}

void Feed::on_state(CameraState state, const std::string& reason) {
  const std::lock_guard lock(mutex_);
  captured_ = state == CameraState::streaming;
  retry_.reset();
  camera_->set_state(state, reason);
}

void Feed::on_unit(AccessUnit unit) {
  const std::lock_guard lock(mutex_);
  camera_->received(unit);
  if (retry_ && unit.arrival < *retry_) return camera_->skipped();
  count_discarded(queue_.push({std::move(unit), camera_->connection()}, opening_), DropReason::decode_queue);
  if (!posted_) post_next();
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

void Feed::post_next() {
  posted_ = closed_ || !queue_.empty();
  if (closed_) return context_.opener.post([self = shared_from_this()] { self->decoder_.close(); });
  if (!posted_) return;
  const bool must_open = decoder_.must_open(*queue_.front().unit.format);
  opening_ = opening_ || must_open;
  WorkerPool& running = decoder_.route() == DecodeRoute::hardware ? context_.hardware : context_.software;
  (must_open ? context_.opener : running).post([self = shared_from_this(), must_open] {
    self->decode_next(must_open);
  });
}

void Feed::decode_next(bool may_open) {
  std::unique_lock lock(mutex_);
  // A keyframe may have replaced what the queue held when this was posted.
  if (queue_.empty() || (!may_open && decoder_.must_open(*queue_.front().unit.format))) return post_next();
  const QueuedUnit next = queue_.pop();
  // Catching up ends when the queue is empty; a decoder that cannot get there is behind, and its drops count.
  if (may_open) stale_units_ = 2 * queue_.size() + 1;
  opening_ = may_open || (opening_ && !queue_.empty() && stale_units_-- > 0);
  const bool stale = opening_ && !queue_.empty();
  lock.unlock();

  std::optional<Error> failure;
  try {
    if (!may_open || pass_gate()) decode(next, stale);
  } catch (const Error& error) {
    failure = error;
  } catch (const std::exception& error) {
    failure = Error(ErrorCode::internal, error.what());
  }

  lock.lock();
  if (closed_) return post_next();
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

bool Feed::pass_gate() {
  if (!context_.gate) return true;
  const auto current = [this] {
    const std::lock_guard lock(mutex_);
    return !closed_;
  };
  decoder_.choose(context_.gate({camera_->id(), camera_->status().stream.value(), choice_, current}));
  return current();
}

void Feed::decode(const QueuedUnit& next, bool stale) {
  // Pictures that a decoder held back when its connection broke belong to that connection.
  if (std::exchange(decoded_connection_, next.connection) != next.connection && next.unit.keyframe) {
    decoder_.flush([&](const DecodedPicture&, FrameRing&) { camera_->skipped(); });
  }
  decoder_.decode(next.unit, [&](const DecodedPicture& picture, FrameRing& ring) {
    auto ticket = camera_->admit(picture.time(), next.unit.arrival, next.connection, stale);
    if (!ticket) return;
    auto slot = ring.try_acquire(picture.layout());
    if (!slot) return camera_->dropped(DropReason::frame_ring);
    picture.copy_to(slot->view());
    context_.scheduler.push(lane_, std::move(*slot), std::move(*ticket));
  });
}

void Feed::recover(const Error& error) {
  if (error.code() == ErrorCode::device_failed) context_.device_failed(error);
  if (error.code() == ErrorCode::damaged) {
    camera_->lost_unit(DropReason::damaged);
  } else {
    retry_ = std::chrono::steady_clock::now() + retry_interval;
    if (captured_) camera_->set_state(CameraState::offline, std::string("cannot decode: ") + error.what());
  }
  count_discarded(queue_.skip_to_keyframe(), DropReason::damaged);
}

}  // namespace ocelli

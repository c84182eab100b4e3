#include "pipeline/capture/camera_link.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <random>
#include <utility>

namespace ocelli {
namespace {

// Cameras that failed together must not all return at one instant.
Instant::duration with_jitter(Seconds delay) {
  thread_local std::minstd_rand random(std::random_device{}());
  return std::chrono::round<Instant::duration>(delay * std::uniform_real_distribution(0.75, 1.25)(random));
}

}  // namespace

CameraLink::CameraLink(Source source, const CaptureOptions& options, CaptureListener& listener)
    : source_(split_credentials(std::move(source))),
      kind_(source_kind(source_.uri)),
      options_(options),
      listener_(&listener) {}

CameraLink::Chore CameraLink::next_chore(Instant now, bool may_connect) {
  const std::lock_guard lock(mutex_);
  if (attempt_) watch(now);
  if (busy_) return Chore::none;

  Chore chore = Chore::none;
  if (!attempt_) {
    if (!listener_) return Chore::forget;
    if (may_connect && now >= retry_at_) {
      attempt_ = Attempt{now, now, now, now};
      chore = Chore::connect;
    }
  } else if (attempt_->over) {
    chore = Chore::disconnect;
  } else if (now - attempt_->last_keep_alive >= options_.keep_alive) {
    attempt_->last_keep_alive = now;
    chore = Chore::keep_alive;
  }
  busy_ = chore != Chore::none;
  return chore;
}

void CameraLink::perform(Chore chore) {
  try {
    if (chore == Chore::connect) connection_ = connect();
    if (chore == Chore::keep_alive) connection_->keep_alive();
    if (chore == Chore::disconnect) connection_.reset();
  } catch (const std::exception& error) {
    on_failure({CameraState::offline, error.what()});
  }
  const std::lock_guard lock(mutex_);
  if (chore == Chore::disconnect) attempt_.reset();
  busy_ = false;
}

void CameraLink::close() {
  const std::lock_guard lock(mutex_);
  listener_ = nullptr;
  if (attempt_) attempt_->over = true;
}

void CameraLink::on_progress() {
  const std::lock_guard lock(mutex_);
  attempt_->last_heard = std::chrono::steady_clock::now();
}

void CameraLink::on_unit(AccessUnit unit, bool after_gap) {
  const std::lock_guard lock(mutex_);
  Attempt& attempt = *attempt_;
  if (attempt.over) return;
  attempt.last_heard = unit.arrival;
  // A stream's first unit is marked as following a gap. Any later one may itself have lost a packet.
  const bool whole = !after_gap || !attempt.streaming;
  if (unit.keyframe && whole) attempt.usable = true;
  if (!whole) attempt.usable = false;
  if (!attempt.usable) {
    if (attempt.streaming) listener_->on_damaged_unit();
    return;
  }
  attempt.last_usable = unit.arrival;
  if (!std::exchange(attempt.streaming, true)) report(CameraState::streaming, "");
  listener_->on_unit(std::move(unit));
}

void CameraLink::on_failure(const Failure& failure) {
  const std::lock_guard lock(mutex_);
  fail(failure, std::chrono::steady_clock::now());
}

std::unique_ptr<Connection> CameraLink::connect() {
  switch (kind_) {
    case SourceKind::rtsp:
      // Ahead of the watchdog, so that a host that is not there is told from one that is silent.
      return connect_rtsp(source_, options_.stall_timeout * 5 / 6, *this);
    case SourceKind::http:
      return connect_http(source_, *this);
    case SourceKind::v4l2:
      return connect_v4l2(source_, *this);
    case SourceKind::file:
      break;
  }
  return connect_file(source_, *this);
}

void CameraLink::watch(Instant now) {
  if (attempt_->over) return;
  if (now - attempt_->last_heard > options_.stall_timeout) {
    fail({CameraState::stalled, fmt::format("no video for {:g} s", options_.stall_timeout.count())}, now);
  } else if (now - attempt_->last_usable > options_.keyframe_timeout) {
    fail({CameraState::stalled,
          fmt::format("no whole keyframe for {:g} s", options_.keyframe_timeout.count())},
         now);
  }
}

void CameraLink::fail(const Failure& failure, Instant now) {
  if (std::exchange(attempt_->over, true)) return;
  // A camera that drops every connection soon after its start backs off like one that takes none.
  if (attempt_->streaming && now - attempt_->started > options_.max_retry) failures_ = 0;
  const Seconds back_off = std::min(options_.max_retry, options_.first_retry * std::exp2(failures_));
  if (back_off < options_.max_retry) ++failures_;
  retry_at_ = now + with_jitter(failure.state == CameraState::auth_failed ? options_.login_retry : back_off);
  report(failure.state, failure.reason);
}

void CameraLink::report(CameraState state, const std::string& reason) {
  if (state == state_ && reason == reason_) return;
  state_ = state;
  reason_ = reason;
  listener_->on_state(state, reason);
}

}  // namespace ocelli

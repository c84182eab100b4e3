#include "pipeline/engine/main_stream.h"

#include <fmt/core.h>
#include <spdlog/spdlog.h>

#include <utility>

namespace ocelli {
namespace {

constexpr std::chrono::seconds rate_window{10};

std::string problem_of(CameraState state, const std::string& reason) {
  if (state == CameraState::streaming) return "";
  const std::string_view word = state == CameraState::auth_failed ? "refused" : to_string(state);
  return fmt::format("the main stream was {}{}{}", word, reason.empty() ? "" : ": ", reason);
}

}  // namespace

MainStream::MainStream(std::string camera, Footage& footage)
    : camera_(std::move(camera)), footage_(footage) {}

void MainStream::follow(const std::optional<Source>& source, bool wanted, CaptureSupervisor& captures) {
  wanted = wanted && source;
  if (source == source_ && wanted == connected_) return;
  stage_.close();
  const bool other_stream = !source || !source_ || source->uri != source_->uri;
  source_ = source;
  connected_ = wanted;
  if (other_stream) footage_.forget(StreamRole::main);
  {
    const std::lock_guard lock(mutex_);
    if (other_stream) statistics_.reset();
    if (source && !statistics_) statistics_.emplace(rate_window, Seconds(1));
    status_ = source ? std::optional(MainStreamStatus{.wanted = wanted, .since = UtcTime::clock::now()})
                     : std::nullopt;
    const std::string problem =
        wanted ? problem_of(CameraState::connecting, "") : "the main stream was not connected";
    footage_.set_main(source ? std::optional(problem) : std::nullopt);
  }
  if (source && wanted) stage_.open([&](CaptureListener& to) { return captures.open(*source, to); });
}

std::optional<MainStreamStatus> MainStream::status() const {
  const std::lock_guard lock(mutex_);
  std::optional<MainStreamStatus> status = status_;
  if (!status || !statistics_) return std::nullopt;
  status->stream = statistics_->stream();
  status->received_bytes = statistics_->frames().received_bytes;
  status->received_frames = statistics_->frames().received;
  status->lag = footage_.alignment().lag;
  return status;
}

void MainStream::on_state(CameraState state, const std::string& reason) {
  const std::lock_guard lock(mutex_);
  MainStreamStatus& status = status_.value();
  status.reason = reason;
  footage_.set_main(problem_of(state, reason));
  const CameraState before = std::exchange(status.state, state);
  if (before == state) return;
  status.since = UtcTime::clock::now();
  statistics_.value().end_connection();
  if (state != CameraState::streaming) {
    spdlog::warn("the main stream of camera {} is {}: {}", camera_, to_string(state), reason);
  } else if (before != CameraState::connecting) {
    spdlog::info("the main stream of camera {} is streaming again", camera_);
  }
}

void MainStream::on_access_unit(AccessUnit unit) {
  const std::lock_guard lock(mutex_);
  statistics_.value().received(unit);
}

}  // namespace ocelli

// How a live camera's access units reach a decoder: the route that the gate plans, and the task in its pool.
#include <limits>
#include <utility>

#include "pipeline/engine/camera_pipeline.h"

namespace ocelli {

void CameraPipeline::reroute() {
  const std::lock_guard lock(mutex_);
  const std::optional<StreamInfo> stream = statistics_.stream();
  if (lane_ && captured_ && stream && planner_.ask_again()) ask_gate(*stream, statistics_.format());
}

void CameraPipeline::ask_gate(const StreamInfo& stream, std::shared_ptr<const StreamFormat> format) {
  context_.gatekeeper().post(
      [self = shared_from_this(), request = StreamRequest{id_, stream, decoder_choice_},
       of = std::move(format), lane = lane_,
       held = context_.decoder_token()] { self->plan_route(request, of, lane); },
      rank());
}

// Each source has a lane of its own.
void CameraPipeline::plan_route(StreamRequest request, const std::shared_ptr<const StreamFormat>& format,
                                const Lane& lane) {
  request.current = [&] {
    const std::lock_guard lock(mutex_);
    return lane_ == lane;
  };
  if (!request.current()) return;
  std::optional<RoutePlan> answer;
  std::optional<Error> failure;
  try {
    const StreamGate& gate = context_.options().gate;
    const DecoderPlan plan = gate ? gate(request) : DecoderPlan{request.decoder};
    const DecodeRoute route =
        choose_route(context_.device().info().decoder_caps, request.stream, plan.choice);
    answer = {plan, in_hardware(route) && plan.shared ? DecodeRoute::shared : route, format};
  } catch (const std::exception& error) {
    failure = Error(ErrorCode::internal, error.what());
  }
  const std::lock_guard lock(mutex_);
  if (lane_ != lane) return;
  const Instant now = Instant::clock::now();
  if (planner_.answer(std::move(answer), now)) ask_gate(statistics_.stream().value(), statistics_.format());
  if (failure) recover(*failure);
  if (!posted_) post_next();
}

// Its next access unit asks again.
bool CameraPipeline::waits_for_rush(const AccessUnit& next) {
  if (!held_until_) return false;
  const Instant now = Instant::clock::now();
  if (now >= *held_until_ || !context_.rush().holds(now, now - next.arrival)) held_until_.reset();
  return held_until_.has_value();
}

void CameraPipeline::post_next() {
  posted_ = to_close_.has_value();
  if (to_close_) return post_closing();
  const AccessUnit* const next = policy_.next();
  if (!next || waits_for_rush(*next)) return;
  if (decoding_.decoder().must_open(*next->format)) {
    policy_.decoder_opens();
    if (const RoutePlan* plan = planner_.plan_for(*next->format)) return post_decoding(plan->route);
    if (planner_.ask()) ask_gate(statistics_.stream_of(*next), next->format);
    return;
  }
  if (!next->keyframe) return post_decoding({});
  // The decoder that it has is better than a place in the queue for another.
  const RoutePlan* const move =
      planner_.move_for(*next->format, decoding_.decoder().route(), Instant::clock::now());
  if (!move || (in_hardware(move->route) && context_.opening_pool(move->route).busy()))
    return post_decoding({});
  policy_.decoder_opens();
  post_decoding(move->route);
}

void CameraPipeline::post_decoding(std::optional<DecodeRoute> opens) {
  posted_ = true;
  WorkerPool& pool =
      opens ? context_.opening_pool(*opens) : context_.decoding_pool(decoding_.decoder().route());
  pool.post_steps(
      [self = shared_from_this(), opens, started = false]() mutable {
        using Step = WorkerPool::Step;
        if (!std::exchange(started, true)) return self->start_decoding(opens) ? Step::more : Step::last;
        const Step step = self->decoding_.advance();
        if (step == Step::last) self->finish_decoding(opens.has_value());
        return step;
      },
      rank());
}

// Ahead of every other task, as one of those may need what this decoder holds.
void CameraPipeline::post_closing() {
  auto [closing, token] = *std::exchange(to_close_, std::nullopt);
  const DecodeRoute route = decoding_.decoder().route();
  WorkerPool& pool = closing == Closing::alone && in_hardware(route)
                         ? context_.opening_pool(DecodeRoute::hardware)
                         : context_.decoding_pool(route);
  pool.post(
      [self = shared_from_this(), held = std::move(token)] {
        self->context_.dispose(self->decoding_.decoder().release());
        const std::lock_guard lock(self->mutex_);
        self->post_next();
      },
      std::numeric_limits<std::int64_t>::max());
}

void CameraPipeline::close_later(std::unique_ptr<Decoder> decoder) {
  // A task must be copyable.
  const auto kept = std::make_shared<std::unique_ptr<Decoder>>(std::move(decoder));
  context_.opening_pool(DecodeRoute::hardware)
      .post([&context = context_, kept] { context.dispose(std::move(*kept)); },
            std::numeric_limits<std::int64_t>::max());
}

// False if there is nothing to start after all.
bool CameraPipeline::start_decoding(std::optional<DecodeRoute> opens) {
  std::unique_lock lock(mutex_);
  // Since this was posted, the source may have ended, a keyframe replaced what the queue held, or the gate
  // changed its answer.
  const AccessUnit* const next = to_close_ ? nullptr : policy_.next();
  const RoutePlan* const plan = next && opens && next->keyframe ? planner_.plan_for(*next->format) : nullptr;
  if (!next || (opens ? !plan || plan->route != *opens : decoding_.decoder().must_open(*next->format))) {
    post_next();
    return false;
  }
  if (opens) decoding_.decoder().replace(planner_.take().plan, Reordering::as_seen);
  QueuedAccessUnit input = policy_.take(opens.has_value());
  lock.unlock();
  decoding_.start(std::move(input));
  return true;
}

void CameraPipeline::finish_decoding(bool opened) {
  const auto [waited, took, failure] = decoding_.take_outcome();
  const Instant now = Instant::clock::now();
  const std::lock_guard lock(mutex_);
  if (to_close_) return post_next();
  const DecodeRoute route = decoding_.decoder().route();
  statistics_.decoded(waited, took, opened ? DecodeRoute::none : route);
  const bool first_in_hardware = opened && in_hardware(route) && status_.route == DecodeRoute::none;
  if (opened || route != status_.route) note_route();
  if (opened && decoding_.decoder().provisional()) planner_.try_again(now);
  if (failure) {
    recover(*failure);
  } else if (policy_.cancel_retry() && captured_) {
    set_state(CameraState::streaming, "");
  }
  policy_.decoder_finished(now);
  if (first_in_hardware && context_.rush().opened(now, context_.decoders_awaited())) {
    held_until_ = now + OpeningRush::longest_hold;
    policy_.decoder_opens();
  }
  post_next();
}

void CameraPipeline::note_route() {
  status_.route = decoding_.decoder().route();
  status_.route_reason = decoding_.decoder().fallback_reason();
  status_.route_provisional = decoding_.decoder().provisional();
}

void CameraPipeline::recover(const Error& error) {
  if (error.code() == ErrorCode::damaged) return policy_.decoder_met_damage();
  if (error.code() == ErrorCode::device_failed) context_.fail(error);
  policy_.decoder_failed(Instant::clock::now());
  if (captured_) set_state(CameraState::offline, std::string("cannot decode: ") + error.what());
}

}  // namespace ocelli

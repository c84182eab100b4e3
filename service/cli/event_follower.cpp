#include "service/cli/event_follower.h"

#include "service/cli/client.h"
#include "service/cli/process.h"
#include "service/cli/views.h"
#include "service/tools/figures.h"
#include "vision/error.h"

namespace ocelli::cli {
namespace {

constexpr Seconds heartbeat{5};
constexpr Seconds silence_limit = 4 * heartbeat;  // a host that loses power closes no connection
constexpr Seconds retry_interval{0.5};

class Follower {
 public:
  explicit Follower(const std::function<void(const v1::Event&)>& show) : show_(show) {}

  const std::string& token() const { return token_; }
  void listen() { heard_ = std::chrono::steady_clock::now(); }
  void lose() {
    if (!std::exchange(lost_, true)) remark("The service has gone; waiting for it to come back.");
  }

  bool send(const v1::StreamEventsResponse& reply) {
    if (std::exchange(lost_, false)) remark("The service is back.");
    if (reply.missed_events() > 0) {
      remark(counted(reply.missed_events(), "event") + " missed here: no longer kept by the service");
    }
    if (const auto text = unreachable_text(reply.unreachable()); std::exchange(unreachable_, text) != text) {
      remark(text.empty() ? "No worker is missing now." : text + ", whose events will follow.");
    }
    if (reply.has_event()) show(reply.event());
    token_ = reply.resume_token();
    listen();
    return !failure_;
  }
  bool gone() const { return stop_requested() || std::chrono::steady_clock::now() - heard_ > silence_limit; }

  void rethrow_own_failure() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  // Output that cannot be written is no reason to connect again.
  void show(const v1::Event& event) {
    try {
      show_(event);
    } catch (const Error&) {
      failure_ = std::current_exception();
    }
  }

  const std::function<void(const v1::Event&)>& show_;
  std::string token_;
  std::string unreachable_;
  bool lost_ = false;
  std::exception_ptr failure_;
  Instant heard_;
};

// A connection that breaks comes as any of these, and a service that has just started may have no stream to
// spare.
bool passes(const Error& error) {
  return error.code() == ErrorCode::unavailable || error.code() == ErrorCode::internal ||
         error.code() == ErrorCode::resource_exhausted;
}

}  // namespace

void follow_events(const Client& client, v1::StreamEventsRequest request,
                   const std::function<void(const v1::Event&)>& show) {
  request.set_heartbeat_seconds(heartbeat.count());
  Follower follower(show);
  do {
    try {
      follower.listen();
      // A new channel, as one that has failed waits ever longer between its attempts.
      connect(client)->stream<v1::StreamEventsResponse>(
          request, {std::bind_front(&Follower::send, &follower), [&] { return follower.gone(); }});
    } catch (const Error& error) {
      if (follower.token().empty() || !passes(error)) throw;
    }
    follower.rethrow_own_failure();
    if (stop_requested()) return;
    if (follower.token().empty())
      throw Error(ErrorCode::unavailable, "the service at " + client.server + " does not answer");
    follower.lose();
    request.set_resume_token(follower.token());
  } while (!wait_for_stop(retry_interval));
}

}  // namespace ocelli::cli

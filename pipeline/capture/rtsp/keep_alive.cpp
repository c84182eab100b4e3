#include "pipeline/capture/rtsp/keep_alive.h"

namespace ocelli::rtsp {
namespace {

using namespace std::chrono_literals;
using enum KeepAlive::Sign;

constexpr auto longest_answer = 2s;
// A camera that hangs up so soon after a sign has taken offence at it.
constexpr auto reaction_time = 300ms;

}  // namespace

KeepAlive::KeepAlive(Seconds period, bool offers_get_parameter, RtspHabits& habits, Instant now)
    : step_(std::chrono::round<Instant::duration>(period / 3)),
      habits_(habits),
      turns_(offers_get_parameter && !habits.hangs_up_on_get_parameter
                 ? std::array{report, options, get_parameter}
                 : std::array{report, get_parameter, options}),
      next_at_(now + step_) {}

// A session that ends in any other way may have missed the sign that was withheld.
KeepAlive::~KeepAlive() {
  if (!offence_) habits_.hangs_up_on_get_parameter = habits_.hangs_up_on_reports = false;
  if (offence_ == get_parameter) habits_.hangs_up_on_get_parameter = true;
  if (offence_ == report) habits_.hangs_up_on_reports = true;
}

std::optional<KeepAlive::Sign> KeepAlive::due(Instant now) {
  if (now < next_at_) return std::nullopt;
  next_at_ = now + step_;
  if (unanswered_since_ && now - *unanswered_since_ > longest_answer) in_doubt_ = true;
  const std::size_t turn = turn_++ % turns_.size();
  const Sign sign = turns_.at(turn);
  if ((turn == 1 && !in_doubt_) || !may_send(sign, now)) return std::nullopt;
  if (sign != report && !unanswered_since_) unanswered_since_ = now;
  return sign;
}

bool KeepAlive::may_send(Sign sign, Instant now) {
  if (sign == get_parameter && habits_.hangs_up_on_get_parameter) return false;
  if (sign == report && habits_.hangs_up_on_reports) return false;
  latest_ = sign;
  latest_at_ = now;
  return true;
}

void KeepAlive::hear_reply(bool ok) {
  unanswered_since_.reset();
  in_doubt_ = in_doubt_ || !ok;
}

void KeepAlive::hear_hang_up(Instant now) {
  if (now - latest_at_ < reaction_time && latest_ != options) offence_ = latest_;
}

}  // namespace ocelli::rtsp

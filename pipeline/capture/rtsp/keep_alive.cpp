#include "pipeline/capture/rtsp/keep_alive.h"

namespace ocelli::rtsp {
namespace {

using namespace std::chrono_literals;
using enum KeepAlive::Sign;

constexpr auto longest_answer = 2s;
// A camera that hangs up so soon after a sign has taken offence at it.
constexpr auto reaction_time = 300ms;
constexpr auto telling_silence = 1s;

}  // namespace

KeepAlive::KeepAlive(Seconds period, bool offers_get_parameter, RtspHabits& habits, Instant now)
    : step_(std::chrono::round<Instant::duration>(period / 3)),
      habits_(habits),
      turns_((offers_get_parameter && !habits.hangs_up_on_get_parameter) || habits.hangs_up_on_options
                 ? std::array{report, options, get_parameter}
                 : std::array{report, get_parameter, options}),
      next_at_(now + step_) {}

// A session that ends in any other way may have missed the sign that was withheld.
KeepAlive::~KeepAlive() {
  if (!offence_)
    habits_.hangs_up_on_options = habits_.hangs_up_on_get_parameter = habits_.hangs_up_on_reports = false;
  if (offence_ == get_parameter) habits_.hangs_up_on_get_parameter = true;
  if (offence_ == report) habits_.hangs_up_on_reports = true;
  if (offence_ != options) return;
  // A camera that knows no reports takes one for the start of the next request, which is then not at fault.
  if (habits_.hangs_up_on_reports) {
    habits_.hangs_up_on_options = true;
    habits_.hangs_up_on_reports = false;
  } else {
    habits_.hangs_up_on_get_parameter = false;
    habits_.hangs_up_on_reports = true;
  }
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
  if (sign == options && habits_.hangs_up_on_options) return false;
  if (sign == get_parameter && habits_.hangs_up_on_get_parameter) return false;
  if (sign == report && habits_.hangs_up_on_reports) return false;
  first_at_.try_emplace(sign, now);
  latest_ = sign;
  latest_at_ = now;
  return true;
}

void KeepAlive::hear_reply(bool ok) {
  unanswered_since_.reset();
  answered_ = answered_ || ok;
  in_doubt_ = in_doubt_ || !ok;
}

void KeepAlive::hear_hang_up(Instant now) {
  if (now - latest_at_ < reaction_time && (latest_ != options || !answered_)) offence_ = latest_;
}

// Video stops for many reasons, so only the first sign of a kind is suspected.
void KeepAlive::hear_end(Instant last_packet, Instant now) {
  if (offence_ || now - last_packet < telling_silence) return;
  for (const auto& [sign, at] : first_at_) {
    if (std::chrono::abs(last_packet - at) < reaction_time) offence_ = sign;
  }
}

}  // namespace ocelli::rtsp

#pragma once

#include <array>
#include <map>
#include <optional>

#include "pipeline/capture/connection.h"

namespace ocelli::rtsp {

// Says when and how to tell a camera that someone is still watching. It never waits for an answer. One thread
// at a time.
class KeepAlive {
 public:
  enum class Sign { options, get_parameter, report };

  // `habits` outlives it, and learns from how the session has ended.
  KeepAlive(Seconds period, bool offers_get_parameter, RtspHabits& habits, Instant now);
  ~KeepAlive();

  // What to send now, if anything.
  std::optional<Sign> due(Instant now);
  // Whether a report may be sent out of turn. It then counts as sent.
  bool may_report(Instant now) { return may_send(Sign::report, now); }
  void hear_reply(bool ok);
  void hear_hang_up(Instant now);
  // Of a session that has had video.
  void hear_end(Instant last_packet, Instant now);

 private:
  bool may_send(Sign sign, Instant now);

  const Instant::duration step_;
  RtspHabits& habits_;
  // One period's signs. The second is sent only in doubt.
  const std::array<Sign, 3> turns_;
  std::size_t turn_ = 0;
  Instant next_at_;
  bool in_doubt_ = false;  // that the usual request keeps the session
  std::optional<Instant> unanswered_since_;
  bool answered_ = false;  // any request
  std::map<Sign, Instant> first_at_;
  std::optional<Sign> latest_;
  Instant latest_at_;
  std::optional<Sign> offence_;  // on which the camera hung up, or fell silent
};

}  // namespace ocelli::rtsp

#include "service/store/open_events.h"

#include <algorithm>
#include <array>

#include "service/model/convert.h"

namespace ocelli {
namespace {

constexpr const char* reason = "the service stopped unexpectedly";

struct Episode {
  v1::Event::Type start;
  v1::Event::Type end;
};

constexpr std::array<Episode, 3> episodes = {{{v1::Event::MOTION_STARTED, v1::Event::MOTION_ENDED},
                                              {v1::Event::ZONE_ENTERED, v1::Event::ZONE_LEFT},
                                              {v1::Event::TAMPER_STARTED, v1::Event::TAMPER_ENDED}}};

v1::Event end_of(v1::Event event, UtcTime last_seen, UtcTime now) {
  const double since_start = std::max(0.0, Seconds(last_seen - to_time(event.time())).count());
  const auto finish = [&](v1::Event::Type type, auto& details) {
    event.set_type(type);
    details.set_duration_seconds(details.duration_seconds() + since_start);
    details.set_reason(reason);
  };
  if (event.type() == v1::Event::MOTION_STARTED) finish(v1::Event::MOTION_ENDED, *event.mutable_motion());
  if (event.type() == v1::Event::ZONE_ENTERED) finish(v1::Event::ZONE_LEFT, *event.mutable_visit());
  if (event.type() == v1::Event::TAMPER_STARTED) finish(v1::Event::TAMPER_ENDED, *event.mutable_tampering());
  *event.mutable_time() = to_message(now);
  return event;
}

}  // namespace

OpenEvents::OpenEvents(Database& database)
    : database_(database),
      open_(database.prepare("REPLACE INTO open_events VALUES (?, ?, ?, ?, ?)")),
      close_(database.prepare(
          "DELETE FROM open_events WHERE camera = ? AND type = ? AND zone = ? AND track = ?")) {}

void OpenEvents::note(const v1::Event& event) {
  for (const Episode& episode : episodes) {
    const auto keyed = [&](Statement& statement) -> Statement& {
      return statement.bind(event.camera())
          .bind(episode.start)
          .bind(event.visit().zone())
          .bind(event.visit().track().id());
    };
    if (event.type() == episode.start) keyed(open_).bind(Bytes{event.SerializeAsString()}).step();
    if (event.type() == episode.end) keyed(close_).step();
  }
}

std::vector<v1::Event> OpenEvents::ends(UtcTime last_seen, UtcTime now) {
  std::vector<v1::Event> ends;
  for (auto rows = database_.prepare("SELECT message FROM open_events"); rows.step();) {
    if (v1::Event start; start.ParseFromString(rows.bytes(0))) ends.push_back(end_of(start, last_seen, now));
  }
  return ends;
}

}  // namespace ocelli

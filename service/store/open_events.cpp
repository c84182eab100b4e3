#include "service/store/open_events.h"

#include <algorithm>

#include "service/model/convert.h"
#include "service/model/event_kinds.h"

namespace ocelli {

OpenEvents::OpenEvents(Database& database)
    : database_(database),
      open_(database.prepare("REPLACE INTO open_events VALUES (?, ?, ?, ?, ?)")),
      close_(database.prepare(
          "DELETE FROM open_events WHERE camera = ? AND type = ? AND zone = ? AND track = ?")) {}

void OpenEvents::note(const v1::Event& event) {
  const auto keyed = [&](Statement& statement, v1::Event::Type start) -> Statement& {
    return statement.bind(event.camera())
        .bind(start)
        .bind(event.visit().zone())
        .bind(event.visit().track().id());
  };
  if (end_of(event.type())) keyed(open_, event.type()).bind(Bytes{event.SerializeAsString()}).step();
  if (const auto start = start_of(event.type())) keyed(close_, *start).step();
}

std::vector<v1::Event> OpenEvents::ends(UtcTime last_seen, UtcTime now) {
  std::vector<v1::Event> ends;
  for (auto rows = database_.prepare("SELECT message FROM open_events"); rows.step();) {
    v1::Event start;
    if (!start.ParseFromString(rows.bytes(0)) || !end_of(start.type())) continue;
    const Seconds since_start = std::max(Seconds(0), Seconds(last_seen - to_time(start.time())));
    ends.push_back(ended(start, since_start, "the service stopped unexpectedly"));
    *ends.back().mutable_time() = to_message(now);
  }
  return ends;
}

}  // namespace ocelli

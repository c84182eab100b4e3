#include "pipeline/scene/occupancy.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "vision/areas.h"

namespace ocelli {
namespace {

// For how long after its last sighting a stay can be carried on. Whoever is lost at the picture's edge has
// mostly left, and the next to come in there is somebody else.
constexpr Seconds stay_memory{10};
constexpr Seconds edge_memory{3};
// How far from there, in its own sizes: one, and one more for each second, as a person walks.
constexpr double longest_reach = 4;

bool at_edge(Box box, Size picture) {
  const int margin = std::max(picture.width, picture.height) / 100;
  return box.x <= margin || box.y <= margin || box.x + box.width >= picture.width - margin ||
         box.y + box.height >= picture.height - margin;
}

bool may_be_alike(const Track& a, const Track& b) {
  const ObjectClass one = a.classification.kind;
  const ObjectClass other = b.classification.kind;
  return one == other || one == ObjectClass::unknown || other == ObjectClass::unknown;
}

// A car that is parked in a yard would otherwise hide everyone who comes later.
bool is_inside(const Followed& followed, const ZoneSettings& zone) {
  return !(followed.parked && zone.classes.empty()) && contains(zone.polygon, followed.foot);
}

}  // namespace

// There is no more time to wait for its class.
void Occupancy::Stay::lose(Seconds remembered) {
  memory = remembered;
  seen = false;
  if (admission == Admission::taken_unless_recognised) admission = Admission::taken;
}

void Occupancy::observe(const Event& now, const ZoneSettings& zone, std::span<const Followed> tracks,
                        bool armed, std::vector<Event>& events) {
  note_inside(now, zone, tracks);
  for (Stay& stay : stays_) {
    if (stay.memory) continue;
    const Followed* followed = find_track(tracks, stay.track.id);
    if (!followed) {
      stay.lose(at_edge(stay.track.box, now.source_size) ? edge_memory : stay_memory);
      continue;
    }
    stay.track.classification = followed->track.classification;
    if (!stay.counts()) stay.admission = admission_of(*followed, zone.classes);
    if (open_ && stay.seen && stay.admission == Admission::taken) {
      open_->last = now.offset;
      open_->blind = {};
    }
  }
  announce(now, zone, armed, events);
  std::erase_if(stays_, [&](const Stay& stay) {
    if (stay.memory) return stay.outside || now.offset - stay.last > *stay.memory;
    return stay.outside && now.offset - stay.last >= zone.gap && !(stay.ripe && stay.pending());
  });
  const auto holds = [](const Stay& stay) { return !stay.memory && stay.admission != Admission::refused; };
  if (open_ && now.offset - open_->last - open_->blind >= zone.clear && std::ranges::none_of(stays_, holds))
    end(now, zone, "the zone is empty", events);
}

void Occupancy::note_inside(const Event& now, const ZoneSettings& zone, std::span<const Followed> tracks) {
  const double min_pixels = zone.min_size * static_cast<double>(now.source_size.pixels());
  std::int64_t newest = 0;
  for (const Followed& followed : tracks) newest = std::max(newest, followed.track.id);
  for (Stay& stay : stays_) stay.seen = false;
  for (const Followed& followed : tracks) {
    if (!followed.in_sight) continue;
    const Track& track = followed.track;
    auto stay = std::ranges::find(stays_, track.id, [](const Stay& each) { return each.track.id; });
    const bool inside = is_inside(followed, zone);
    if (stay != stays_.end()) stay->outside = !inside;
    if (!inside) continue;
    const bool large = static_cast<double>(track.box.width) * track.box.height >= min_pixels;
    if (stay == stays_.end()) {
      if (!large) continue;
      const MediaTime first = take_over(now, followed, tracks);
      stay = stays_.insert(stays_.end(), {.first = first});
    }
    stay->track = track;
    stay->foot = followed.foot;
    stay->last = now.offset;
    stay->newest_track = newest;
    stay->seen = true;
    stay->ripe = stay->ripe || (large && stay->last - stay->first >= zone.min_duration);
  }
}

// Returns when the stay began that `heir` carries on, or else now.
MediaTime Occupancy::take_over(const Event& now, const Followed& heir, std::span<const Followed> tracks) {
  auto nearest = stays_.end();
  double least = 1;  // as a share of the reach
  for (auto stay = stays_.begin(); stay != stays_.end(); ++stay) {
    // Ids rise, so this leaves out whoever was in view together with it.
    if (stay->outside || heir.track.id <= stay->newest_track || !may_be_alike(stay->track, heir.track))
      continue;
    if (const Followed* own = find_track(tracks, stay->track.id); own && own->in_sight) continue;
    const double sizes = std::min(longest_reach, 1 + Seconds(now.offset - stay->last).count());
    const double share = std::hypot((heir.first_foot.x - stay->foot.x) * now.source_size.width,
                                    (heir.first_foot.y - stay->foot.y) * now.source_size.height) /
                         (sizes * std::max({1, stay->track.box.width, stay->track.box.height}));
    if (share > least) continue;
    least = share;
    nearest = stay;
  }
  if (nearest == stays_.end()) return now.offset;
  const MediaTime first = nearest->first;
  // One whose own track may still come back keeps its time too.
  if (nearest->memory) stays_.erase(nearest);
  return first;
}

// A stay that was passed over, in a cooldown or while disarmed, is announced only if it is seen to go on.
void Occupancy::announce(const Event& now, const ZoneSettings& zone, bool armed, std::vector<Event>& events) {
  if (!armed) cooldown_.reset();
  for (Stay& stay : stays_) {
    if (!stay.counts()) continue;
    const bool due = !std::exchange(stay.weighed, true) || stay.seen;
    if (!due || !armed || open_ || !cooldown_.take(now.offset, zone.cooldown)) continue;
    open_ = {stay.track, stay.first, stay.last};
    events.push_back(event_of(now, EventType::zone_occupied, zone, *open_));
  }
}

void Occupancy::interrupt(const Event& now, const ZoneSettings& zone, bool armed,
                          std::vector<Event>& events) {
  for (Stay& stay : stays_) {
    if (!stay.memory) stay.lose(stay_memory);
  }
  announce(now, zone, armed, events);
}

bool Occupancy::gives_up(Seconds blind) const {
  return blind + (open_ ? open_->blind : MediaTime{}) >= blind_patience;
}

void Occupancy::skip(MediaTime blind) {
  if (open_) open_->blind += blind;
  for (Stay& stay : stays_) {
    stay.first += blind;
    stay.last += blind;
  }
}

void Occupancy::end(const Event& now, const ZoneSettings& zone, std::string_view reason,
                    std::vector<Event>& events) {
  if (!open_) return;
  events.emplace_back(event_of(now, EventType::zone_cleared, zone, *open_)).reason = reason;
  open_.reset();
}

Event Occupancy::event_of(const Event& now, EventType type, const ZoneSettings& zone, const Open& open) {
  Event event = now;
  event.type = type;
  event.place = zone.id;
  event.track = open.track;
  event.duration = open.last - open.first;
  return event;
}

}  // namespace ocelli

#include "pipeline/scene/zone_rule.h"

#include <algorithm>
#include <utility>

#include "vision/areas.h"

namespace ocelli {

void ZoneRule::observe(const Event& now, std::span<const Followed> tracks,
                       std::span<const ZoneSettings> zones, bool armed, std::vector<Event>& events) {
  armed_ = armed;
  for (auto known = visits_.begin(); known != visits_.end();) {
    if (std::ranges::find(zones, known->first, &ZoneSettings::id) != zones.end()) {
      ++known;
      continue;
    }
    for (Visit& visit : known->second) end(now, known->first, visit, "the zone was removed", events);
    known = visits_.erase(known);
  }
  for (const ZoneSettings& zone : zones) {
    Visits& visits = visits_[zone.id];
    note_inside(now, zone, tracks, visits);
    close_finished(now, zone, tracks, visits, events);
    for (Visit& visit : visits) {
      tally(zone.id, visit);
      if (!armed) end(now, zone.id, visit, disarmed_reason, events);
      if (armed) announce(now, zone.id, visit, events);
    }
  }
}

void ZoneRule::close_finished(const Event& now, const ZoneSettings& zone, std::span<const Followed> tracks,
                              Visits& visits, std::vector<Event>& events) {
  std::erase_if(visits, [&](Visit& visit) {
    const Followed* followed = find_track(tracks, visit.track.id);
    if (followed) {
      visit.track.classification = followed->track.classification;
      if (!visit.counts()) visit.admission = admission_of(*followed, zone.classes);
    }
    const bool left = visit.outside && (!visit.entered || now.offset - visit.last >= zone.gap);
    const bool waits = followed && followed->pending && visit.entered && !visit.counts();
    if (followed && (!left || waits)) return false;
    close(now, zone.id, visit, visit.outside ? "it left the zone" : "the track was lost", events);
    return true;
  });
}

void ZoneRule::note_inside(const Event& now, const ZoneSettings& zone, std::span<const Followed> tracks,
                           Visits& visits) {
  const double min_pixels = zone.min_size * static_cast<double>(now.source_size.pixels());
  for (const Followed& followed : tracks) {
    if (!followed.in_sight) continue;
    const Track& track = followed.track;
    auto visit = std::ranges::find(visits, track.id, [](const Visit& each) { return each.track.id; });
    const bool outside = !contains(zone.polygon, followed.foot);
    if (visit != visits.end()) visit->outside = outside;
    if (outside) continue;
    // The size is asked for only to enter, so that an object near the limit does not come and go.
    const bool large = static_cast<double>(track.box.width) * track.box.height >= min_pixels;
    if (visit == visits.end()) {
      if (!large) continue;
      visit = visits.insert(visit, {.first = now.offset});
    }
    if (!large && !visit->entered) {
      visits.erase(visit);
      continue;
    }
    visit->track = track;
    visit->last = now.offset;
    visit->entered = visit->entered || visit->last - visit->first >= zone.min_duration;
  }
}

void ZoneRule::interrupt(const Event& now, const std::string& reason, std::vector<Event>& events) {
  for (auto& [zone, visits] : visits_) {
    for (Visit& visit : visits) close(now, zone, visit, reason, events);
  }
  visits_.clear();
}

ByClass<int> ZoneRule::occupancy(const std::string& zone) const {
  ByClass<int> inside;
  const auto found = visits_.find(zone);
  if (found == visits_.end()) return inside;
  for (const Visit& visit : found->second) {
    if (visit.counts()) ++inside[visit.track.classification.kind];
  }
  return inside;
}

void ZoneRule::hand_over(std::vector<Counted>& tallies) {
  std::ranges::move(std::exchange(begun_, {}), std::back_inserter(tallies));
}

void ZoneRule::tally(const std::string& zone, Visit& visit) {
  if (visit.counts() && !std::exchange(visit.tallied, true))
    begun_.push_back({Counted::Kind::visit, zone, visit.track.classification.kind});
}

void ZoneRule::announce(const Event& now, const std::string& zone, Visit& visit, std::vector<Event>& events) {
  if (visit.counts() && !std::exchange(visit.announced, true))
    events.push_back(event_of(now, EventType::zone_entered, zone, visit));
}

void ZoneRule::close(const Event& now, const std::string& zone, Visit& visit, std::string_view reason,
                     std::vector<Event>& events) {
  if (visit.admission == Admission::taken_unless_recognised) visit.admission = Admission::taken;
  tally(zone, visit);
  if (armed_) announce(now, zone, visit, events);
  end(now, zone, visit, reason, events);
}

Event ZoneRule::event_of(const Event& now, EventType type, const std::string& zone, const Visit& visit) {
  Event event = now;
  event.type = type;
  event.place = zone;
  event.track = visit.track;
  event.duration = visit.last - visit.first;
  return event;
}

void ZoneRule::end(const Event& now, const std::string& zone, Visit& visit, std::string_view reason,
                   std::vector<Event>& events) {
  if (!std::exchange(visit.announced, false)) return;
  events.emplace_back(event_of(now, EventType::zone_left, zone, visit)).reason = reason;
}

}  // namespace ocelli

#include "pipeline/scene/zone_rule.h"

#include <algorithm>
#include <utility>

#include "pipeline/scene/redrawing.h"
#include "vision/areas.h"

namespace ocelli {

void ZoneRule::redraw(const Event& now, const std::vector<ZoneSettings>& zones, std::vector<Event>& events) {
  constexpr std::string_view unreported = "the zone no longer reports this";
  std::vector<State> states(zones.size());
  for (std::size_t i = 0; i < zones.size(); ++i) {
    const auto before = predecessor(zones_, zones, i);
    if (!before) continue;
    const ZoneSettings& was = zones_[*before];
    State& state = states[i] = std::exchange(states_[*before], {});
    // An end bears the id that its start did.
    if (was.id != zones[i].id) end_all(now, was, state, "the zone was renamed", events);
    if (zones[i].report == ZoneReport::occupancy) {
      for (Visit& visit : state.visits) end(now, was.id, visit, unreported, events);
    } else if (zones[i].report == ZoneReport::visits) {
      state.occupancy.end(now, was, unreported, events);
      state.occupancy.forget_stays();
    }
  }
  for (std::size_t i = 0; i < zones_.size(); ++i)
    end_all(now, zones_[i], states_[i], "the zone was removed", events);
  zones_ = zones;
  states_ = std::move(states);
}

void ZoneRule::observe(const Event& now, std::span<const Followed> tracks, const Armed& armed,
                       std::vector<Event>& events) {
  wait(now, {}, events);
  if (const auto blind = std::exchange(blind_, std::nullopt)) {
    for (State& state : states_) state.occupancy.skip(now.offset - blind->since);
  }
  for (std::size_t i = 0; i < zones_.size(); ++i) {
    const ZoneSettings& zone = zones_[i];
    State& state = states_[i];
    state.armed = armed.zone(i);
    note_inside(now, zone, tracks, state.visits);
    close_finished(now, zone, tracks, state, events);
    for (Visit& visit : state.visits) begin(now, zone, state, visit, events);
    if (zone.report != ZoneReport::visits) state.occupancy.observe(now, zone, tracks, state.armed, events);
    if (state.armed) continue;
    end_all(now, zone, state, armed.camera ? "the zone was disarmed" : disarmed_reason, events);
    state.cooldown.reset();
  }
}

void ZoneRule::close_finished(const Event& now, const ZoneSettings& zone, std::span<const Followed> tracks,
                              State& state, std::vector<Event>& events) {
  std::erase_if(state.visits, [&](Visit& visit) {
    const Followed* followed = find_track(tracks, visit.track.id);
    if (followed) {
      visit.track.classification = followed->track.classification;
      if (!visit.counts()) visit.admission = admission_of(*followed, zone.classes);
    }
    const bool left = visit.outside && (!visit.entered || now.offset - visit.last >= zone.gap);
    const bool waits = followed && followed->pending && visit.entered && !visit.counts();
    if (followed && (!left || waits)) return false;
    close(now, zone, state, visit, visit.outside ? "it left the zone" : "the track was lost", events);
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
  for (std::size_t i = 0; i < zones_.size(); ++i) {
    State& state = states_[i];
    for (Visit& visit : state.visits) close(now, zones_[i], state, visit, reason, events);
    state.visits.clear();
    state.occupancy.interrupt(now, zones_[i], state.armed, events);
  }
  if (!blind_) blind_ = {now.offset, reason};
  wait(now, {}, events);
}

void ZoneRule::wait(const Event& now, Seconds since, std::vector<Event>& events) {
  if (!blind_) return;
  for (std::size_t i = 0; i < zones_.size(); ++i) {
    Occupancy& occupancy = states_[i].occupancy;
    if (!occupancy.gives_up(now.offset - blind_->since + since)) continue;
    occupancy.end(now, zones_[i], blind_->reason, events);
    occupancy.forget_stays();
  }
}

bool ZoneRule::waits() const {
  return blind_ && std::ranges::any_of(states_, &Occupancy::open, &State::occupancy);
}

Occupants ZoneRule::occupants_of(const State& state) {
  Occupants inside{};
  for (const Visit& visit : state.visits) {
    if (visit.counts()) ++inside.at(static_cast<std::size_t>(visit.track.classification.kind));
  }
  return inside;
}

Occupants ZoneRule::occupants(const std::vector<ZoneSettings>& zones, std::size_t index) const {
  const auto known = predecessor(zones_, zones, index);
  return known ? occupants_of(states_[*known]) : Occupants{};
}

void ZoneRule::add_occupants(std::vector<Occupants>& occupants) const {
  occupants.reserve(states_.size());
  for (const State& state : states_) occupants.push_back(occupants_of(state));
}

void ZoneRule::hand_over(std::vector<Counted>& tallies) {
  std::ranges::move(begun_, std::back_inserter(tallies));
  begun_.clear();
}

// Counts the visit, and announces it. One that the cooldown has held back must be seen to go on.
void ZoneRule::begin(const Event& now, const ZoneSettings& zone, State& state, Visit& visit,
                     std::vector<Event>& events) {
  if (!visit.counts()) return;
  if (!std::exchange(visit.tallied, true))
    begun_.push_back({Counted::Kind::visit, zone.id, visit.track.classification.kind});
  if (visit.announced || !state.armed || zone.report == ZoneReport::occupancy) return;
  if (visit.held_back && visit.last != now.offset) return;
  visit.announced = state.cooldown.take(now.offset, zone.cooldown);
  visit.held_back = !visit.announced;
  if (visit.announced) events.push_back(event_of(now, EventType::zone_entered, zone.id, visit));
}

void ZoneRule::close(const Event& now, const ZoneSettings& zone, State& state, Visit& visit,
                     std::string_view reason, std::vector<Event>& events) {
  if (visit.admission == Admission::taken_unless_recognised) visit.admission = Admission::taken;
  begin(now, zone, state, visit, events);
  end(now, zone.id, visit, reason, events);
}

void ZoneRule::end_all(const Event& now, const ZoneSettings& zone, State& state, std::string_view reason,
                       std::vector<Event>& events) {
  for (Visit& visit : state.visits) end(now, zone.id, visit, reason, events);
  state.occupancy.end(now, zone, reason, events);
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

#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "pipeline/scene/armed.h"
#include "pipeline/scene/occupancy.h"

namespace ocelli {

inline constexpr std::string_view disarmed_reason = "the camera was disarmed";

// Debounces one camera's tracks into visits to its zones, and into their occupancy. Every start that it
// announces, it also ends. Events are copies of `now`, which names the camera and the frame. One thread at a
// time.
class ZoneRule {
 public:
  // Takes these zones from now on. One that was edited or renamed keeps its visits and cooldowns.
  void redraw(const Event& now, const std::vector<ZoneSettings>& zones, std::vector<Event>& events);
  // A zone that is disarmed ends its open events and goes on following the visits, which it announces once it
  // is armed.
  void observe(const Event& now, std::span<const Followed> tracks, const Armed& armed,
               std::vector<Event>& events);
  // The tracks are gone, which ends the visits. An occupied zone waits for the camera to see again.
  void interrupt(const Event& now, const std::string& reason, std::vector<Event>& events);
  // Nothing has been observed for `since` after that frame. A zone that has waited enough becomes clear.
  void wait(const Event& now, Seconds since, std::vector<Event>& events);
  bool waits() const;

  // Of `zones[index]`, also before those have been taken.
  Occupants occupants(const std::vector<ZoneSettings>& zones, std::size_t index) const;
  // Moves the visits that have begun, announced or not, to `tallies`.
  void hand_over(std::vector<Counted>& tallies);
  // For each of its zones.
  void add_occupants(std::vector<Occupants>& occupants) const;

 private:
  struct Visit {
    Track track;        // as last seen inside
    MediaTime first{};  // inside
    MediaTime last{};
    bool outside = false;  // when last seen
    bool entered = false;
    Admission admission = Admission::refused;  // once it has entered and been taken, it stays so
    bool tallied = false;
    bool held_back = false;  // by the cooldown
    bool announced = false;

    bool counts() const { return entered && admission == Admission::taken; }
  };
  using Visits = std::vector<Visit>;
  struct State {
    Visits visits;
    Cooldown cooldown;  // of the visits
    Occupancy occupancy;
    bool armed = true;
  };
  struct Blindness {
    MediaTime since{};
    std::string reason;
  };

  static void note_inside(const Event& now, const ZoneSettings& zone, std::span<const Followed> tracks,
                          Visits& visits);
  void close_finished(const Event& now, const ZoneSettings& zone, std::span<const Followed> tracks,
                      State& state, std::vector<Event>& events);
  void begin(const Event& now, const ZoneSettings& zone, State& state, Visit& visit,
             std::vector<Event>& events);
  // There is no more time to wait for its class.
  void close(const Event& now, const ZoneSettings& zone, State& state, Visit& visit, std::string_view reason,
             std::vector<Event>& events);
  static Event event_of(const Event& now, EventType type, const std::string& zone, const Visit& visit);
  static void end(const Event& now, const std::string& zone, Visit& visit, std::string_view reason,
                  std::vector<Event>& events);
  static void end_all(const Event& now, const ZoneSettings& zone, State& state, std::string_view reason,
                      std::vector<Event>& events);
  static Occupants occupants_of(const State& state);

  std::vector<ZoneSettings> zones_;
  std::vector<State> states_;  // one for each of those
  std::vector<Counted> begun_;
  std::optional<Blindness> blind_;
};

}  // namespace ocelli

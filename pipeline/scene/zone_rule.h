#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "pipeline/scene/event.h"
#include "pipeline/scene/followed.h"

namespace ocelli {

inline constexpr std::string_view disarmed_reason = "the camera was disarmed";

// Debounces one camera's tracks into visits to its zones. Every visit that it announces, it also ends. Events
// are copies of `now`, which names the camera and the frame. One thread at a time.
class ZoneRule {
 public:
  // Disarmed, it ends the open events and goes on following the visits, which it announces once it is armed.
  void observe(const Event& now, std::span<const Followed> tracks, std::span<const ZoneSettings> zones,
               bool armed, std::vector<Event>& events);
  void interrupt(const Event& now, const std::string& reason, std::vector<Event>& events);

  ByClass<int> occupancy(const std::string& zone) const;
  // Moves the visits that have begun, announced or not, to `tallies`.
  void hand_over(std::vector<Counted>& tallies);

 private:
  struct Visit {
    Track track;        // as last seen inside
    MediaTime first{};  // inside
    MediaTime last{};
    bool outside = false;  // when last seen
    bool entered = false;
    Admission admission = Admission::refused;  // once it has entered and been taken, it stays so
    bool tallied = false;
    bool announced = false;

    bool counts() const { return entered && admission == Admission::taken; }
  };
  using Visits = std::vector<Visit>;

  static void note_inside(const Event& now, const ZoneSettings& zone, std::span<const Followed> tracks,
                          Visits& visits);
  void close_finished(const Event& now, const ZoneSettings& zone, std::span<const Followed> tracks,
                      Visits& visits, std::vector<Event>& events);
  void tally(const std::string& zone, Visit& visit);
  static void announce(const Event& now, const std::string& zone, Visit& visit, std::vector<Event>& events);
  // There is no more time to wait for its class.
  void close(const Event& now, const std::string& zone, Visit& visit, std::string_view reason,
             std::vector<Event>& events);
  static Event event_of(const Event& now, EventType type, const std::string& zone, const Visit& visit);
  static void end(const Event& now, const std::string& zone, Visit& visit, std::string_view reason,
                  std::vector<Event>& events);

  std::map<std::string, Visits> visits_;  // by zone
  std::vector<Counted> begun_;
  bool armed_ = true;
};

}  // namespace ocelli

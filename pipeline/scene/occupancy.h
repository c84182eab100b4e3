#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "pipeline/scene/cooldown.h"
#include "pipeline/scene/event.h"
#include "pipeline/scene/followed.h"

namespace ocelli {

// Says when one zone has become occupied, and when clear again. It follows stays and not tracks: a track that
// starts where another has just been lost carries that one's stay on. Every start that it announces, it also
// ends. Events are copies of `now`. One thread at a time.
class Occupancy {
 public:
  // For how long a camera may be unable to see before a zone stops waiting for whoever was in it.
  static constexpr Seconds blind_patience{30};

  // Disarmed, it goes on following the stays, and announces one that still lasts once it is armed.
  void observe(const Event& now, const ZoneSettings& zone, std::span<const Followed> tracks, bool armed,
               std::vector<Event>& events);
  // The tracks are gone, though their objects may not be.
  void interrupt(const Event& now, const ZoneSettings& zone, bool armed, std::vector<Event>& events);
  // Whether it waits no longer, once the camera has not seen for this long.
  bool gives_up(Seconds blind) const;
  // The camera sees again. This time counts neither as a stay nor as an empty zone.
  void skip(MediaTime blind);
  // Ends an open event. Whoever is still inside will be announced again.
  void end(const Event& now, const ZoneSettings& zone, std::string_view reason, std::vector<Event>& events);
  void forget_stays() { stays_.clear(); }

  bool open() const { return open_.has_value(); }

 private:
  struct Stay {
    Track track;  // as last seen inside
    Point foot;
    MediaTime first{};
    MediaTime last{};
    std::int64_t newest_track = 0;  // of the scene, then
    Admission admission = Admission::refused;
    bool seen = false;              // inside, in this frame
    bool outside = false;           // when last seen
    bool ripe = false;              // it has lasted long enough
    bool weighed = false;           // it has had its first chance to be announced
    std::optional<Seconds> memory;  // once its track has ended: for how long after `last` it may go on

    bool counts() const { return ripe && admission == Admission::taken; }
    bool pending() const { return admission != Admission::taken && admission != Admission::refused; }
    void lose(Seconds remembered);
  };
  struct Open {
    Track track;
    MediaTime first{};
    MediaTime last{};   // at which anyone was inside
    MediaTime blind{};  // since then
  };

  void note_inside(const Event& now, const ZoneSettings& zone, std::span<const Followed> tracks);
  MediaTime take_over(const Event& now, const Followed& heir, std::span<const Followed> tracks);
  void announce(const Event& now, const ZoneSettings& zone, bool armed, std::vector<Event>& events);
  static Event event_of(const Event& now, EventType type, const ZoneSettings& zone, const Open& open);

  std::vector<Stay> stays_;
  std::optional<Open> open_;
  Cooldown cooldown_;
};

}  // namespace ocelli

#pragma once

#include <vector>

#include "pipeline/scene/frame_report.h"
#include "pipeline/scene/search/sightings.h"

namespace ocelli::search {

// Turns one camera's frames into sightings, and holds them until they are taken. One thread at a time.
class Observer {
 public:
  // Frames that lie no further apart than this, or than twice what `analysis.fps` asks for, leave no gap.
  static constexpr std::int64_t longest_pause_seconds = 3;
  static constexpr std::size_t most_seconds = 120;
  static constexpr std::size_t most_steps = 4096;

  // False if the frame is left out, because the most seconds or steps are waiting.
  bool observe(const FrameReport& frame);

  // Neither is tidy.
  const Sightings& waiting() const { return waiting_; }
  Sightings take();

 private:
  struct Followed {
    Trail::Key key;
    ObjectClass kind = ObjectClass::unknown;
    Step noted;      // its last step in the record
    Step latest;     // as of the latest frame that showed it
    int trail = -1;  // among those that wait
  };

  void begin_second(const FrameReport& frame, std::int64_t tick);
  void follow(const Track& track, Size picture);
  void note(Followed& followed);
  void note_ends(std::int64_t before_tick);

  std::int64_t tick_ = -1;  // of the latest frame; negative if the next follows none
  std::int64_t frame_ = 0;
  bool blind_ = false;       // as the latest second began
  std::size_t seconds_ = 0;  // that are waiting, like the next
  std::size_t steps_ = 0;
  Sightings waiting_;
  std::vector<Followed> followed_;  // by id
};

}  // namespace ocelli::search

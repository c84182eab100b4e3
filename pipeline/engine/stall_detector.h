#pragma once

#include <optional>
#include <string>
#include <utility>

#include "pipeline/capture/camera_state.h"
#include "vision/time.h"

namespace ocelli {

// Notices a camera that sends video of which nothing is analysed. Only frames that are asked for make it
// wait, so a slow camera, a low `fps` and shedding never do. It reads no clock. One thread at a time.
class StallDetector {
 public:
  // All but the last two explain a wait for a picture, from the most specific to the least.
  enum class Lack { decoder, whole_video, keyframe, decoding_time, refresh, pictures, memory, results };

  explicit StallDetector(Seconds patience) : patience_(patience) {}

  void needs_picture() { ++pictures_.unanswered; }
  // One that was needed proves not to be asked for.
  void spares_picture();
  void met_damage();
  void got_picture();
  void needs_result() { ++results_.unanswered; }
  void lacks_memory() { lacks_memory_ = true; }
  void got_result();

  // Call it regularly while video comes, with what a picture would be waiting for.
  void check(Seconds elapsed, Lack for_picture);
  // Set once the patience is used up, and until frames have flowed for a moment.
  std::optional<Lack> lack() const { return lack_; }

 private:
  struct Wait {
    int unanswered = 0;
    Seconds waited{};
  };

  Seconds patience_;
  Wait pictures_;
  Wait results_;
  bool damage_ = false;
  bool lacks_memory_ = false;
  std::optional<Lack> lack_;
  Seconds flowing_{};
};

// The state that a camera shows for it, and the reason.
std::pair<CameraState, std::string> state_for(StallDetector::Lack lack);

}  // namespace ocelli

#pragma once

#include <optional>
#include <span>

#include "pipeline/scene/look_request.h"
#include "pipeline/scene/region.h"

namespace ocelli {

// Something that the detector should see now and then.
struct Subject {
  Region region;
  Region company = region;  // with the blobs that it touches, which may hold others
  Seconds waited{};         // since it was looked at
  Seconds patience{};       // between its looks. With none, it is in every frame that is looked at
  bool is_new = false;      // its class is open, and a look may settle it
  bool is_track = false;
};

// By how much a look at this region scales it.
double scale_of(const Region& look, Size input);

// Decides when and where one camera's detector looks. One thread at a time.
class LookPlanner {
 public:
  // Asks for one look at the whole picture, for what is there already and so makes no foreground.
  void survey() { survey_at_ = MediaTime::min(); }
  // For each frame that may be looked at.
  LookRequest plan(std::span<const Subject> subjects, MediaTime offset, Size picture, Size input, double fps);
  void note(const LookAnswer& answer);

 private:
  bool may_hurry(std::span<const Subject> subjects, MediaTime offset);

  std::optional<MediaTime> survey_at_ = MediaTime::min();
  bool surveying_ = false;         // in the latest request
  std::optional<MediaTime> last_;  // look
  MediaTime due_{};
  MediaTime hurried_until_{};  // each early look for what may be no object moves this on
};

}  // namespace ocelli

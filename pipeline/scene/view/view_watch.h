#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "pipeline/scene/event.h"
#include "pipeline/scene/frame_report.h"
#include "pipeline/scene/view/survey_clock.h"

namespace ocelli {

class ViewMemory;

// Watches one camera's view as a whole, from the surveys of its frames: for changes of light, tampering, a
// frozen picture and what never stops moving. One thread at a time.
class ViewWatch {
 public:
  ViewWatch();
  ~ViewWatch();

  // Another memory means another view, and ends an open tamper event. Until then it has one of its own.
  void remember_in(std::shared_ptr<ViewMemory> memory);

  // Erases the blobs that are no objects from the frame's result, and adds events like `now`.
  void observe(FrameReport& frame, SurveyKind kind, bool first_of_model, const Event& now,
               std::vector<Event>& events);
  // The frames have stopped. The picture is no longer frozen, but tampering lasts.
  void interrupt();
  // There will be no more frames: ends an open tamper event with this reason.
  void close(const Event& now, const std::string& reason, std::vector<Event>& events);

  std::optional<TamperKind> tampering() const;
  // Goes up whenever the background is beyond repair, and should be learned afresh.
  int background() const;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace ocelli

#pragma once

#include <string>
#include <vector>

#include "pipeline/scene/line_rule.h"
#include "pipeline/scene/motion_detector.h"
#include "pipeline/scene/tracker.h"
#include "pipeline/scene/view/view_detector.h"
#include "pipeline/scene/zone_rule.h"

namespace ocelli {

// What a frame's result does not say about it.
struct Circumstances {
  bool first_of_model = false;  // there is no background yet to differ from
  bool after_shed = false;      // frames before it were shed
  Armed armed;
  SampleKind block_stats = SampleKind::none;
  std::optional<Size> detector_input;  // while the camera has a detector
  bool may_look = false;               // this frame's pixels are at hand, and no request awaits its answer
};

// Turns the results of one camera's frames, live or from a clip, into tracks and events. Each frame brings
// its own settings. One thread at a time.
class Scene {
 public:
  explicit Scene(const std::string& camera) : now_{.camera = camera}, motion_(camera) {}

  // Fills in the report's tracks and motion, erases blobs that are no objects, and returns the frame's
  // events.
  std::vector<Event> observe(FrameReport& frame, const Circumstances& circumstances);
  // Each request in a report gets one answer, which takes effect with the next frame.
  void answer(const LookAnswer& answer);
  // Of the latest frame, with what an answer has told since.
  std::vector<Track> tracks() const { return tracker_.tracks(now_.source_size); }
  // The frames have stopped: ends every track, and motion and visits with this reason.
  std::vector<Event> interrupt(const std::string& reason);
  // Whether an occupied zone then waits for the camera to see again. If so, call wait() now and then.
  bool waits() const { return zones_.waits(); }
  std::vector<Event> wait(UtcTime now);
  // They will not be back soon: no zone waits.
  std::vector<Event> suspend(const std::string& reason);
  // There will be no more: ends tampering too.
  std::vector<Event> close(const std::string& reason);
  // Moves what there is to count to `tallies`. Those three can leave some that no frame has reported.
  void hand_over(std::vector<Counted>& tallies);
  UtcTime latest_time() const { return now_.time; }

  ViewDetector& view() { return view_; }

  // Of the zones and lines in `settings`, also before any frame has been analysed under them. It leaves
  // `armed` to the caller.
  SceneStatus status(const AnalysisSettings& settings) const;

 private:
  void restart(FrameReport& frame, bool has_detector, std::vector<Event>& events);
  void observe_objects(FrameReport& frame, const Circumstances& circumstances, std::vector<Event>& events);
  void plan_looks(FrameReport& frame, Size input);
  void forget_objects(const std::string& reason, std::vector<Event>& events);

  Event now_;                                         // where and when the latest frame was
  std::shared_ptr<const AnalysisSettings> settings_;  // whose shapes the rules have
  ViewDetector view_;
  MotionDetector motion_;
  Tracker tracker_;
  LookPlanner planner_;
  ZoneRule zones_;
  LineRule lines_;
};

}  // namespace ocelli

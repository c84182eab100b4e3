#pragma once

#include <atomic>
#include <mutex>
#include <optional>
#include <vector>

#include "pipeline/engine/camera_spec.h"
#include "pipeline/engine/frame_info.h"
#include "pipeline/engine/status.h"
#include "pipeline/scene/arming.h"
#include "pipeline/scene/scene.h"

namespace ocelli {

// One camera's scene and schedule, under a mutex of their own, so that capture and decoding never wait for
// tracking. One reporting thread at a time makes its events, so they stay in order. Any thread may call the
// rest.
class SceneStage {
 public:
  // As in Circumstances, but the stage itself knows whether an answer is awaited.
  struct Sight {
    std::optional<Size> detector_input;
    bool has_pixels = false;
  };

  explicit SceneStage(const std::string& camera) : scene_(camera) {}

  // Takes the schedule, the command that overrides it, and the memory of the view.
  void configure(const CameraSpec& spec);
  void arm(const std::optional<ArmingCommand>& command);

  // These make events. The first completes the frame's report. Looks that it asks for there need an answer.
  std::vector<Event> observe(const AnalysedFrame& frame, FrameReport& report, const Sight& sight);
  // Ends what is open with `reason`. The last event is `change`.
  std::vector<Event> change_state(Event change, const std::string& reason);
  std::vector<Event> close(const std::string& reason);
  // Call it now and then for as long as waits(), which takes no lock.
  std::vector<Event> wait();
  bool waits() const { return waits_; }
  // Those that no frame has reported, and the time of the latest frame.
  std::pair<std::vector<Counted>, UtcTime> take_tallies();

  void answer(const LookAnswer& answer);
  std::vector<Track> tracks() const;
  // What has been added to SceneStatus::tracks since the last call.
  TrackCounts take_tracks();

  // Goes up whenever the background should be learned afresh. It takes no lock.
  int background() const { return background_; }
  // Adds the scene, and for a camera that streams, whether there is motion and whether it is frozen.
  void describe(const std::shared_ptr<const AnalysisSettings>& settings, CameraStatus& status) const;

 private:
  std::atomic<int> background_ = 0;
  std::atomic<bool> waits_ = false;
  mutable std::mutex mutex_;  // before the view memory's; never held together with the pipeline's
  mutable Arming arming_;
  Scene scene_;
  bool motion_ = false;
  bool awaits_answer_ = false;
  TrackCounts taken_tracks_;
  std::optional<Event> freeze_change_;  // the latest of this connection, to frozen or back
};

}  // namespace ocelli

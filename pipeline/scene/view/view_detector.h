#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "pipeline/scene/event.h"
#include "pipeline/scene/frame_report.h"
#include "pipeline/scene/view/appearance.h"
#include "pipeline/scene/view/freeze_detector.h"
#include "pipeline/scene/view/light_change_detector.h"
#include "pipeline/scene/view/pan_detector.h"
#include "pipeline/scene/view/view_memory.h"

namespace ocelli {

// Detects what happens to one camera's view as a whole, from the block statistics of its frames: changes of
// light, pans, tampering, a frozen picture and what never stops moving. One thread at a time.
class ViewDetector {
 public:
  // Another memory means another view, and ends an open tamper event. Until then it has one of its own.
  void remember_in(std::shared_ptr<ViewMemory> memory);

  // Erases the blobs that are no objects from the frame's result, and adds events like `now`.
  void observe(FrameReport& frame, SampleKind kind, bool first_of_model, const Event& now,
               std::vector<Event>& events);
  // An object on its way is in this box, of a picture of that size.
  void note_travel(Box box, Size picture) { heat_.note_travel(view::cells_of(box, picture)); }
  // The frames have stopped. The picture is no longer frozen, but tampering lasts.
  void interrupt();
  // Ends an open tamper event with this reason.
  void end_tampering(const Event& now, const std::string& reason, std::vector<Event>& events);

  // Of each blob that is left in the latest frame.
  std::span<const Appearance> appearances() const { return appearances_; }
  view::PanDetector::State movement() const { return pan_.state(); }
  std::optional<TamperKind> tampering() const { return tamper_.tampering(); }
  bool blind() const {
    return frozen_ || tampering() == TamperKind::covered || movement() == view::PanDetector::State::moving;
  }
  // Goes up whenever the background is beyond repair, and should be learned afresh.
  int background() const { return background_; }

 private:
  void read_block_stats(const FrameReport& frame, SampleKind kind, const Event& now,
                        std::vector<Event>& events);
  void classify_blobs(const FrameReport& frame);
  // These four expect the memory's mutex to be held.
  void take_settings();
  void take_new_view(const Event& now, std::vector<Event>& events);
  void compare(const view::CoarsePicture& coarse, std::uint32_t optics, const Event& now,
               std::vector<Event>& events);
  void find_clocks();

  Event& report_tampering(EventType type, TamperKind kind, const Event& now,
                          std::vector<Event>& events) const;
  void report_freeze(bool frozen, const Event& now, std::vector<Event>& events);

  std::shared_ptr<ViewMemory> memory_ = std::make_shared<ViewMemory>();
  bool replaced_ = false;
  std::shared_ptr<const AnalysisSettings> settings_;  // of the latest sample
  MediaTime sampled_{};
  MediaTime uncompared_{};
  MediaTime obscured_until_{};
  view::LightChangeDetector light_;
  view::PanDetector pan_;
  view::AppearanceClassifier classifier_;
  std::vector<Appearance> appearances_;
  view::TamperDetector tamper_;
  view::FreezeDetector freeze_;
  view::HeatGauge heat_;
  std::vector<Box> clocks_;    // in cells
  bool knows_clocks_ = false;  // until then, any text may be one
  bool frozen_ = false;
  int background_ = 0;
};

}  // namespace ocelli

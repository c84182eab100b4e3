#pragma once

#include <memory>
#include <optional>

#include "pipeline/scene/findings.h"
#include "pipeline/scene/view/coarse_picture.h"

namespace ocelli::view {

// A camera's proper view. It is stored as it lies in memory.
struct Reference {
  static constexpr float unknown = -1;  // the luma of a cell that was not stored

  CoarsePicture coarse{};
  Seconds age{};              // for how long it has been learned; 0 while there is none
  float recent_contrast = 0;  // of the last seconds, also when they were too dark to learn from
  std::uint32_t optics = 0;   // stands for the size and filter that its detail was measured with

  bool established() const { return age >= Seconds(1); }
};

// Tampering that has been reported, and has not ended. It is stored as it lies in memory.
struct OpenTampering {
  TamperKind kind = TamperKind::covered;
  float needed_to_return = 0;  // share of the proper view
  Seconds duration{};
};

// Compares what a camera shows with its proper view, which follows slow changes. One thread at a time.
class TamperDetector {
 public:
  // `elapsed` is the time for which `coarse` stands. Without `settings.enabled` every view becomes the proper
  // one.
  void observe(const CoarsePicture& coarse, Seconds elapsed, std::uint32_t optics,
               const TamperSettings& settings, Reference& reference);

  // Goes on with what another detector left open, unless the next picture shows the proper view. To find it
  // afresh could fail: in other light, a slight blur would be learned together with that light.
  void resume(const OpenTampering& tampering);

  std::optional<TamperKind> tampering() const { return open_; }
  std::optional<OpenTampering> open_tampering() const;
  // Of the latest tampering, from when it was first suspected.
  Seconds duration() const { return duration_; }
  // Whether the view seems covered, however briefly.
  bool obscured() const { return suspected_ == TamperKind::covered || open_ == TamperKind::covered; }

 private:
  struct Comparison;

  void suspect(const Comparison& comparison, Seconds elapsed, Seconds patience);
  void await_return(const Comparison& comparison, Seconds elapsed);

  std::optional<TamperKind> suspected_;
  std::unique_ptr<Structure> first_suspected_;  // what it showed then
  bool parked_ = false;  // what differs was found to be no tampering, and may be learned
  std::optional<TamperKind> open_;
  Seconds duration_{};
  Seconds returned_for_{};
  float needed_to_return_ = 0;  // share of the proper view
};

}  // namespace ocelli::view

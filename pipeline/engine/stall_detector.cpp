#include "pipeline/engine/stall_detector.h"

#include <fmt/core.h>

#include <algorithm>

namespace ocelli {
namespace {

// A decoder may hold some pictures back for reordering, and a single frame may be dropped. At a low rate
// either takes long, and neither is a fault.
constexpr int units_without_picture = 4;
constexpr int frames_without_result = 2;
// A camera of which only an occasional picture gets through stays at fault, and does not flap.
constexpr Seconds flowing_to_recover{1};

}  // namespace

void StallDetector::spares_picture() {
  if (pictures_.unanswered > 0 && --pictures_.unanswered == 0) pictures_ = {};
}

void StallDetector::met_damage() {
  ++pictures_.unanswered;
  damage_ = true;
}

void StallDetector::got_picture() {
  pictures_ = {};
  damage_ = false;
}

void StallDetector::got_result() {
  results_ = {};
  lacks_memory_ = false;
}

void StallDetector::check(Seconds elapsed, Lack for_picture) {
  for (Wait* wait : {&pictures_, &results_}) {
    if (wait->unanswered > 0) wait->waited += elapsed;
  }
  const bool no_picture = pictures_.unanswered >= units_without_picture;
  const bool no_result = results_.unanswered >= frames_without_result;
  // The latest few frames of a fast camera are always on their way.
  const bool flows = !no_picture && (!no_result || results_.waited <= elapsed);
  flowing_ = flows && lack_ ? flowing_ + elapsed : Seconds{};

  if (no_picture && pictures_.waited >= patience_) {
    lack_ = damage_ ? std::min(for_picture, Lack::whole_video) : for_picture;
  } else if (no_result && results_.waited >= patience_) {
    lack_ = lacks_memory_ ? Lack::memory : Lack::results;
  } else if (flowing_ >= flowing_to_recover) {
    lack_.reset();
  }
}

std::pair<CameraState, std::string> state_for(StallDetector::Lack lack) {
  using Lack = StallDetector::Lack;
  const auto stalled = [](std::string_view why) {
    return std::pair(CameraState::stalled, fmt::format("nothing is analysed: {}", why));
  };
  switch (lack) {
    case Lack::decoder:
      return {CameraState::connecting, "waiting for a decoder"};
    case Lack::whole_video:
      return stalled("its video is damaged");
    case Lack::keyframe:
      return stalled("waiting for a keyframe");
    case Lack::decoding_time:
      return stalled("decoding does not keep up");
    case Lack::refresh:
      return stalled("waiting for its gradual refresh to give a whole picture");
    case Lack::pictures:
      return stalled("its decoder gives no pictures");
    case Lack::memory:
      return stalled("the device has no memory for its background model");
    case Lack::results:
      break;
  }
  return stalled("the device does not get to its frames");
}

}  // namespace ocelli

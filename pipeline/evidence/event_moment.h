#pragma once

#include <future>
#include <memory>
#include <string>

#include "pipeline/evidence/footage.h"
#include "pipeline/media/evidence_policy.h"
#include "pipeline/scene/frame_report.h"

namespace ocelli {

// All that the evidence of one frame's events is made from, secured as they are raised.
struct EventMoment {
  std::string camera;
  EvidencePolicy policy;
  std::string time_zone;  // of its schedule
  FrameReport report;     // without pictures
  // The next frame to be analysed, with its source picture. Not valid if it was not needed, or cannot be had.
  std::shared_future<FrameReport> next_frame;
  std::shared_ptr<Footage> footage;
  Footage::Hold hold;
  int events = 0;  // of its frame that await evidence
};

}  // namespace ocelli

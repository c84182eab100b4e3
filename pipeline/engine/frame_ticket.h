#pragma once

#include <cstdint>
#include <memory>

#include "pipeline/scene/frame_report.h"
#include "pipeline/scene/view/survey_clock.h"
#include "vision/settings.h"

namespace ocelli {

// What travels with a picture from its decoder to its report. Since it carries its own settings, a change of
// settings takes effect between two frames, in order.
struct FrameTicket {
  std::int64_t number = 0;
  MediaTime offset{};
  Instant arrival;
  std::uint64_t connection = 0;  // a new connection starts a new background
  std::shared_ptr<const AnalysisSettings> settings;
  PictureRequest pictures;
  Instant decoded;
  bool after_shed = false;  // frames were shed since the ticket before
  SurveyKind survey = SurveyKind::none;
  int background = 0;  // another number starts a new background too
};

struct AnalysedFrame {
  FrameTicket ticket;
  ModelShape shape;
  bool first_of_model = false;
  FrameResult result;
};

}  // namespace ocelli

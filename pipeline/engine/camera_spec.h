#pragma once

#include <memory>
#include <string>
#include <vector>

#include "pipeline/capture/source.h"
#include "pipeline/media/evidence_policy.h"
#include "pipeline/scene/event.h"
#include "pipeline/scene/timetable.h"
#include "vision/device.h"

namespace ocelli {

class ViewMemory;

struct CameraSpec {
  std::string id;
  Source source;
  std::string main_uri;  // empty without a main stream; it shares the rest of `source`
  DecoderChoice decoder = DecoderChoice::automatic;
  AnalysisSettings analysis;
  int priority = 0;  // in overload, the lowest is shed first
  bool paused = false;
  WeeklySchedule schedule;
  std::optional<ArmingCommand> arming;
  EvidencePolicy evidence;
  std::vector<EventType> types_with_evidence;
  std::shared_ptr<ViewMemory> view;  // without one, the view is forgotten with the camera

  bool operator==(const CameraSpec&) const = default;
};

}  // namespace ocelli

#pragma once

#include <memory>
#include <string>

#include "pipeline/capture/source.h"
#include "pipeline/scene/timetable.h"
#include "vision/device.h"

namespace ocelli {

class ViewMemory;

struct CameraSpec {
  std::string id;
  Source source;
  DecoderChoice decoder = DecoderChoice::automatic;
  AnalysisSettings analysis;
  int priority = 0;  // in overload, the lowest is shed first
  bool paused = false;
  WeeklySchedule schedule;
  Seconds history{};                 // of access units kept, from which clips are cut
  std::shared_ptr<ViewMemory> view;  // without one, the view is forgotten with the camera

  bool operator==(const CameraSpec&) const = default;
};

}  // namespace ocelli

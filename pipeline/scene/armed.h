#pragma once

#include <bitset>

#include "vision/settings.h"

namespace ocelli {

// Takes the place of all of a camera's schedules.
struct ArmingCommand {
  bool armed = true;
  UtcTime until = UtcTime::max();

  bool operator==(const ArmingCommand&) const = default;
};

// What of a camera is armed at one moment. Zones and lines go by their places in its settings.
struct Armed {
  bool camera = true;
  // Those whose own schedule says otherwise.
  std::bitset<AnalysisSettings::max_shapes> contrary_zones;
  std::bitset<AnalysisSettings::max_shapes> contrary_lines;

  bool zone(std::size_t index) const { return camera != contrary_zones.test(index); }
  bool line(std::size_t index) const { return camera != contrary_lines.test(index); }
};

}  // namespace ocelli

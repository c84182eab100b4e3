#pragma once

#include <span>
#include <string>
#include <vector>

#include "pipeline/calibration/running_camera.h"
#include "pipeline/resources/cost_model.h"
#include "pipeline/resources/device_capacity.h"

namespace ocelli {

// What a report of capacity was worked out from.
struct ReportInputs {
  const DeviceInfo& device;
  const CostModel& model;
  const DeviceCapacity& capacity;
  double host_cores = 0;         // that the process may use
  std::string_view not_sharing;  // why streams do not share decoders, if they could
};

// Whole sentences on what the figures for cameras of `wanted` assume or leave out.
void add_notes(const ReportInputs& inputs, std::span<const RunningCamera> cameras, const StreamInfo& wanted,
               std::vector<std::string>& notes);

}  // namespace ocelli

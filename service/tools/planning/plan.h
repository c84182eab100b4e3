#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "ocelli/v1/plan.pb.h"
#include "pipeline/resources/machine.h"
#include "pipeline/resources/mix.h"

namespace ocelli {

// Each argument is COUNTxPROFILE or a YAML file. Groups that lack settings, a main profile or evidence take
// those of `defaults`. Throws invalid_argument, naming the argument or the file and line.
v1::Mix read_mix(std::span<const std::string> arguments, const v1::Mix::Group& defaults);

std::vector<CameraGroup> to_groups(const v1::Mix& mix);

struct PlanOptions {
  double headroom = 0.1;
  int spare = 1;                // devices, to stand in for one that fails
  std::optional<double> cores;  // of each device's host, if not those of the machine
  bool simulated = false;       // as in CostModel
  bool share_decoders = true;
  std::optional<double> busy_share;        // as in CostModel, if not the machine's
  std::optional<double> events_per_hour;   // as in EvidenceCosts, likewise
  std::optional<double> network_megabits;  // of each device's host, likewise; 0 is no limit
};

// How many machines like this one the mix needs. Throws what devices_needed() does.
v1::Plan make_plan(Machine machine, const v1::Mix& mix, const PlanOptions& options);

}  // namespace ocelli

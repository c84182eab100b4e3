#pragma once

#include <string>

#include "ocelli/v1/plan.pb.h"
#include "pipeline/resources/machine.h"

namespace ocelli {

// Throws what devices_needed() does.
v1::Plan make_plan(const Machine& machine, const v1::Mix& mix, double headroom, int spare);

// For a terminal.
std::string plan_text(const v1::Plan& plan);

}  // namespace ocelli

#pragma once

#include <string>

#include "ocelli/v1/plan.pb.h"

// Plans and measurements, for a terminal.
namespace ocelli::cli {

std::string plan_text(const v1::Plan& plan);
std::string measurement_text(const v1::MachineReport& report);
std::string step_text(const v1::Measurement::Step& step);  // one line, not ended

}  // namespace ocelli::cli

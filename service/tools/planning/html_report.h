#pragma once

#include <string>

#include "ocelli/v1/plan.pb.h"

namespace ocelli {

// A report with a measurement, as one page that loads nothing and runs no script.
std::string html_report(const v1::MachineReport& report);

}  // namespace ocelli

#pragma once

#include <map>
#include <string>

#include "pipeline/resources/costs.h"

namespace ocelli {

// A calibration as it is logged, cached and saved in reports, under names such as "live.engine_seconds".
using NamedCosts = std::map<std::string, double>;

NamedCosts named_costs(Calibration calibration);
// Throws `damaged`, naming a cost that is missing, negative or not a number.
Calibration calibration_from(const NamedCosts& costs);

}  // namespace ocelli

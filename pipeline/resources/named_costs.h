#pragma once

#include <map>
#include <string>

#include "pipeline/resources/cost_model.h"

namespace ocelli {

// A calibration as it is logged, cached and saved in reports, under names such as "live.engine_seconds".
using NamedCosts = std::map<std::string, double>;

NamedCosts named_costs(Calibration calibration);
// Throws `damaged`, naming a cost that is missing, negative or not a number.
Calibration calibration_from(const NamedCosts& costs);

// The same with the scale of software decoding, the kinds of stream that share decoders, and looks.
NamedCosts named_model(CostModel model);
CostModel model_from(const NamedCosts& costs);

}  // namespace ocelli

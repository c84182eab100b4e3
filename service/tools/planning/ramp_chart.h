#pragma once

#include <string>

#include "ocelli/v1/plan.pb.h"

// A measurement's steps against their cameras, as SVG that takes its colours from the report's style sheet.
// The charts hold numbers and fixed words only.
namespace ocelli {

std::string latency_chart(const v1::Measurement& measurement);
std::string drops_chart(const v1::Measurement& measurement);

// The CSS class of an outcome.
const char* outcome_class(v1::Measurement::Step::Outcome outcome);

}  // namespace ocelli

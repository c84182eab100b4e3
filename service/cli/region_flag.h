#pragma once

#include <string>

#include "ocelli/v1/analysis.pb.h"

namespace ocelli::cli {

// In shares of the picture: two opposite corners of a rectangle as "X,Y,X,Y", the corners of a polygon in the
// same way, or an area as settings have it, "{polygon: [{x: 0, y: 0}, ...]}". Throws UsageError.
v1::Area parse_region(const std::string& text);

}  // namespace ocelli::cli

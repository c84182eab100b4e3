#pragma once

#include <string>

#include "ocelli/v1/camera.pb.h"

// A schedule's periods as the command line has them, such as "mon-fri,sun 18:00-08:00".
namespace ocelli::cli {

// Without days it is every day, and without times the whole day. Throws UsageError.
v1::Schedule::Period parse_period(const std::string& text);
std::string period_text(const v1::Schedule::Period& period);

}  // namespace ocelli::cli

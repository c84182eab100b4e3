#pragma once

#include <span>
#include <string>
#include <vector>

#include "ocelli/v1/plan.pb.h"
#include "pipeline/resources/mix.h"

namespace ocelli {

// Each argument is COUNTxPROFILE or a YAML file. Groups without settings of their own take `analysis`. Throws
// invalid_argument, naming the argument or the file and line.
v1::Mix read_mix(std::span<const std::string> arguments, const v1::Analysis& analysis);

std::vector<CameraGroup> to_groups(const v1::Mix& mix);

}  // namespace ocelli

#pragma once

#include <string>
#include <vector>

#include "pipeline/resources/fleet/fleet_pools.h"

namespace ocelli {

// Why no ready worker took such a camera, the commonest reason first. They hold no amounts, so they last
// while those drift. Empty if a worker turns out to have room, as a late one may.
std::vector<std::string> reasons_against(const CameraClass& camera, const FleetPools& pools);

}  // namespace ocelli

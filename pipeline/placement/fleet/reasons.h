#pragma once

#include <string>
#include <vector>

#include "pipeline/placement/fleet/books.h"

namespace ocelli {

// Every true reason why no worker takes such a camera, the commonest first. They hold no amounts, so they
// last while those drift. Empty if a worker has room, which may be a late one.
std::vector<std::string> reasons_against(const CameraClass& camera, const FleetBooks& books);

}  // namespace ocelli

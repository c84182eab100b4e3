#pragma once

#include <functional>
#include <vector>

#include "pipeline/capture/source.h"
#include "vision/decoder.h"

namespace ocelli {

// Records `length` of a live camera into memory, as a clip for the simulator. `on_progress` gets the share
// done ten times a second, and what it throws passes through. Throws, with the camera's reason and no secret,
// if the camera fails first: there is one attempt, since cameras lock out after a few wrong logins.
std::vector<AccessUnit> record_sample(const Source& source, Seconds length,
                                      const std::function<void(double)>& on_progress = {});

}  // namespace ocelli

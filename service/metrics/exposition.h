#pragma once

#include <span>
#include <string>

#include "service/api/backend.h"
#include "service/metrics/device_histograms.h"

namespace ocelli {

// The text of /metrics. All but the histograms is read from the backend now, so a camera's series go with it.
std::string render_metrics(Backend& backend, const DeviceHistograms& histograms,
                           std::span<const StreamProfile> profiles, int subscribers);

}  // namespace ocelli

#pragma once

#include <prometheus/metric_family.h>

#include <span>
#include <string>
#include <vector>

#include "service/model/backend.h"

namespace ocelli {

// The text of /metrics. All but the histograms is read from the backend now, so a camera's series go with it.
std::string render_metrics(Backend& backend, std::vector<prometheus::MetricFamily> histograms,
                           std::span<const StreamProfile> profiles, int subscribers);

}  // namespace ocelli

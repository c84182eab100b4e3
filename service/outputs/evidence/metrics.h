#pragma once

#include <prometheus/metric_family.h>

#include <vector>

#include "service/outputs/evidence/store.h"

namespace ocelli {

// `families`, and then those of the evidence.
std::vector<prometheus::MetricFamily> with_evidence_metrics(std::vector<prometheus::MetricFamily> families,
                                                            const EvidenceStatus& status);

}  // namespace ocelli

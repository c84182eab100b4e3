#include "service/outputs/evidence/metrics.h"

namespace ocelli {

std::vector<prometheus::MetricFamily> with_evidence_metrics(std::vector<prometheus::MetricFamily> families,
                                                            const EvidenceStatus& status) {
  families.push_back({"ocelli_evidence_bytes",
                      "Size of the pictures and clips kept of events.",
                      prometheus::MetricType::Gauge,
                      {{.gauge = {static_cast<double>(status.bytes)}}}});
  families.push_back({"ocelli_evidence_lost_total",
                      "Pictures and clips that were due and could not be kept.",
                      prometheus::MetricType::Counter,
                      {{.counter = {static_cast<double>(status.lost)}}}});
  return families;
}

}  // namespace ocelli

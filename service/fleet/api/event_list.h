#pragma once

#include "ocelli/v1/event.pb.h"
#include "service/fleet/api/workers.h"

// What the workers have logged. Any thread may call these.
namespace ocelli::fleet {

// Each worker's events stay in their order, and are merged with the others' by time.
v1::ListEventsResponse list_events(Workers& workers, const v1::ListEventsRequest& request);

v1::Evidence get_evidence(Workers& workers, const v1::GetEvidenceRequest& request);

// Asks a worker for the first event that it keeps from this one on.
v1::ListEventsRequest request_from(std::int64_t sequence);

}  // namespace ocelli::fleet

#pragma once

#include <functional>

#include "ocelli/v1/event.pb.h"
#include "service/fleet/api/workers.h"

// What the workers have logged. Any thread may call these.
namespace ocelli::fleet {

// Each worker's events stay in their order, and are merged with the others' by time.
v1::ListEventsResponse list_events(Workers& workers, const v1::ListEventsRequest& request,
                                   const std::function<bool()>& cancelled = {});

struct FoundEvent {
  std::string worker;
  v1::Event event;  // with the id that it has there
};
FoundEvent find_event(Workers& workers, const std::string& fleet_id);
// A camera's evidence may be on any worker, so this throws if one that may have some does not answer.
v1::DeleteEvidenceResponse delete_evidence(Workers& workers, const v1::DeleteEvidenceRequest& request);

// Asks a worker for the first event that it keeps from this one on.
v1::ListEventsRequest request_from(std::int64_t sequence);

}  // namespace ocelli::fleet

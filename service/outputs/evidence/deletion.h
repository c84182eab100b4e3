#pragma once

#include "service/outputs/evidence/catalog.h"
#include "service/store/event_query.h"

namespace ocelli {

class EventLog;

// Deletes the pictures and clips of the events that pass a query, which names one camera. With them goes the
// camera's video of their time, and of the query's if it is for a `period`, except what other events' clips
// are cut from. Throws if a file cannot be removed.
v1::DeleteEvidenceResponse delete_evidence(EventLog& log, EvidenceCatalog& catalog, EventQuery query,
                                           bool period, bool validate_only);

}  // namespace ocelli

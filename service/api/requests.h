#pragma once

#include <chrono>
#include <set>
#include <string>
#include <vector>

#include "ocelli/v1/counts.pb.h"
#include "ocelli/v1/device.pb.h"
#include "ocelli/v1/event.pb.h"
#include "pipeline/resources/workload.h"
#include "service/store/event_log.h"

// What requests ask for, with the defaults filled in. These throw invalid_argument for one that is wrong.
namespace ocelli {

// How soon an idle stream notices that its subscriber has gone or that the service is stopping.
inline constexpr std::chrono::milliseconds poll_interval(100);

int page_size(int requested);

// The token of the page after this camera, and the other way round. The first page starts after "".
std::string camera_page_token(const std::string& after_id);
std::string start_of_page(const v1::ListCamerasRequest& request);

// Without its position. The limit is the page's size.
EventQuery query_of(const v1::ListEventsRequest& request);
EventQuery query_of(const v1::StreamEventsRequest& request);
// Checks that it names either an event or a camera. For an event, the query is of no use.
EventQuery query_of(const v1::DeleteEvidenceRequest& request);
// What page_token() binds the pages of this request to.
std::string page_query(const v1::ListEventsRequest& request);
// Zero for none.
Seconds heartbeat_of(const v1::StreamEventsRequest& request);
void require_interval(const char* field, Seconds interval);

// As ids.
std::vector<std::string> cameras_of(const v1::StreamFramesRequest& request);
std::vector<std::string> cameras_of(const v1::GetCountsRequest& request);
std::set<std::string> cameras_of(const v1::BatchGetThumbnailsRequest& request);

// Of a field that lists zones or lines.
std::set<std::string> shape_ids(const char* field,
                                const google::protobuf::RepeatedPtrField<std::string>& ids);

double min_correlation_of(const v1::FindDuplicateCamerasRequest& request);
Workload workload_of(const v1::GetCapacityRequest& request, const StreamInfo& default_profile);

}  // namespace ocelli

#pragma once

#include "ocelli/v1/search.pb.h"
#include "service/fleet/api/workers.h"

namespace ocelli::fleet {

// One page of the moments that all the workers hold, since a camera moves and its record stays. `privacy` is
// the camera's present areas. Events have the fleet's ids. Throws if no worker answers.
v1::SearchMomentsResponse search_moments(Workers& workers, const v1::SearchMomentsRequest& request,
                                         const google::protobuf::RepeatedPtrField<v1::Area>& privacy);

}  // namespace ocelli::fleet

#include "service/fleet/api/fleet_api.h"
#include "service/fleet/api/moment_list.h"
#include "service/model/names.h"

namespace ocelli::fleet {

// Each worker applies the camera's present areas to its moments and to their evidence.
v1::SearchMomentsResponse FleetApi::search_moments(const v1::SearchMomentsRequest& request) {
  return fleet::search_moments(workers(), request, analysis_of(camera_id(request.name())).privacy());
}

}  // namespace ocelli::fleet

#include "service/fleet/api/fleet_api.h"

namespace ocelli::fleet {

v1::SearchMomentsResponse FleetApi::search_moments(const v1::SearchMomentsRequest&) {
  throw Error(ErrorCode::unsupported, "not written yet");
}

}  // namespace ocelli::fleet

#include "service/fleet/api/fleet_api.h"

namespace ocelli::fleet {

v1::GetCountsResponse FleetApi::get_counts(const v1::GetCountsRequest&) {
  throw Error(ErrorCode::unsupported, "not written yet");
}

}  // namespace ocelli::fleet

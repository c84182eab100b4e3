#include "service/fleet/api/fleet_api.h"

namespace ocelli::fleet {

v1::TestReceiverResponse FleetApi::test_receiver(const v1::TestReceiverRequest&) {
  throw Error(ErrorCode::unsupported, "not written yet");
}

}  // namespace ocelli::fleet

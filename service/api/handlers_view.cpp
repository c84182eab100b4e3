#include "service/api/handlers.h"

namespace ocelli {

v1::Activity Handlers::get_activity(const v1::GetActivityRequest& /*request*/) {
  throw Error(ErrorCode::unsupported, "GetActivity is not implemented");
}

v1::Camera Handlers::accept_view(const v1::AcceptViewRequest& /*request*/) {
  throw Error(ErrorCode::unsupported, "AcceptView is not implemented");
}

}  // namespace ocelli

#include "service/api/handlers.h"

namespace ocelli {

v1::System Handlers::get_system(const v1::GetSystemRequest& /*request*/) {
  throw Error(ErrorCode::unsupported, "GetSystem is not implemented");
}

}  // namespace ocelli

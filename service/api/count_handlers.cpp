#include "service/api/handlers.h"

namespace ocelli {

v1::GetCountsResponse Handlers::get_counts(const v1::GetCountsRequest&, const Cancelled&) {
  throw Error(ErrorCode::unsupported, "not written yet");
}

}  // namespace ocelli

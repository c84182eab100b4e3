#include "service/api/handlers.h"

namespace ocelli {

v1::SearchMomentsResponse Handlers::search_moments(const v1::SearchMomentsRequest&, const Cancelled&) {
  throw Error(ErrorCode::unsupported, "not written yet");
}

}  // namespace ocelli

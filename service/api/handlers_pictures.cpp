#include "service/api/handlers.h"

namespace ocelli {

v1::BatchGetThumbnailsResponse Handlers::batch_get_thumbnails(
    const v1::BatchGetThumbnailsRequest& /*request*/) {
  throw Error(ErrorCode::unsupported, "BatchGetThumbnails is not implemented");
}

v1::Evidence Handlers::get_evidence(const v1::GetEvidenceRequest& /*request*/) {
  throw Error(ErrorCode::unsupported, "GetEvidence is not implemented");
}

}  // namespace ocelli

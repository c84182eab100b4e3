#pragma once

#include <functional>
#include <map>

#include "ocelli/v1/event.pb.h"
#include "service/api/api.h"
#include "service/fleet/api/workers.h"
#include "service/outputs/evidence/cut.h"

namespace ocelli::fleet {

// Serves the evidence that workers hold. A worker knows only the privacy areas that a camera had while it was
// there, so each request brings it the present ones. It remembers those, so one is made for each call.
class EvidenceRelay {
 public:
  // A camera's settings as the fleet has them now; empty for one that was removed.
  using AnalysisOf = std::function<v1::Analysis(const std::string& camera)>;

  EvidenceRelay(Workers& workers, AnalysisOf analysis_of)
      : workers_(workers), analysis_of_(std::move(analysis_of)) {}

  // Marks the clip of a fleet's event, if it would be refused.
  void withhold_clip(v1::Event& event);
  v1::Evidence get(const v1::GetEvidenceRequest& request);
  void read(const v1::ReadEvidenceRequest& request, const ReplyStream<v1::ReadEvidenceResponse>& reader);
  // From the worker that has the most of that time. What the others have is named in the gaps.
  void export_video(const v1::ExportVideoRequest& request,
                    const ReplyStream<v1::ExportVideoResponse>& reader);

 private:
  const Areas& areas_of(const std::string& camera);

  Workers& workers_;
  AnalysisOf analysis_of_;
  std::map<std::string, Areas> areas_;  // by camera
};

}  // namespace ocelli::fleet

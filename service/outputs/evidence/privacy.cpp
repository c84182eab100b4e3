#include "service/outputs/evidence/privacy.h"

#include <algorithm>

#include "pipeline/scene/privacy.h"
#include "service/model/convert.h"

namespace ocelli {

void apply_privacy(const v1::Analysis& analysis, v1::Evidence& evidence) {
  if (analysis.privacy().empty()) return;
  if (evidence.mime_type() != "image/jpeg") {
    throw Error(
        ErrorCode::failed_precondition,
        "the clip is withheld: it shows a privacy area of its camera, and nothing can be blanked in a clip");
  }
  AnalysisSettings settings;
  read_shapes(analysis, settings);
  evidence.set_data(blank_jpeg(evidence.data(), settings.privacy));
}

void apply_privacy(const v1::Analysis& analysis, v1::Event& event) {
  auto& kinds = *event.mutable_evidence();
  const auto clip = std::find(kinds.begin(), kinds.end(), v1::Evidence::CLIP);
  if (analysis.privacy().empty() || clip == kinds.end()) return;
  kinds.erase(clip);
  event.set_clip_withheld(true);
}

}  // namespace ocelli

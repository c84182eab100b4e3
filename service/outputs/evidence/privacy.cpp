#include "service/outputs/evidence/privacy.h"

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

}  // namespace ocelli

#include "service/cli/evidence_question.h"

#include "pipeline/media/profile.h"
#include "service/model/text.h"

namespace ocelli::cli {

void set_evidence_kinds(const std::vector<std::string>& kinds, v1::Camera::Evidence& evidence) {
  for (const auto& kind : kinds) {
    if (lower_case(kind) == "picture") {
      evidence.set_picture(true);
    } else if (lower_case(kind) == "clip") {
      evidence.set_clip(true);
    } else if (lower_case(kind) != "none" || kinds.size() > 1) {
      throw UsageError("--evidence takes picture, clip or both, or else none, not " + quote(kind));
    }
  }
}

void add_evidence_question(const Command& command, EvidenceQuestion& question) {
  command
      .text("--main-profile", question.main_profile, "1920x1080@25:h264",
            "What the cameras' main streams send")
      .parsed_by(parse_profile);
  command
      .list("--evidence", question.kinds, "picture,clip|none",
            "What they keep of their events [both with --main-profile, or else none]")
      .with_commas()
      .one_word_each();
}

}  // namespace ocelli::cli

#include "service/model/evidence_policy.h"

#include "ocelli/v1/camera.pb.h"
#include "service/model/setting_options.h"
#include "service/model/setting_path.h"

namespace ocelli {

EvidencePolicy evidence_policy(const v1::Camera& camera) {
  const auto& given = camera.evidence();
  within("evidence", [&] { check_settings(given); });
  EvidencePolicy policy{.picture = given.picture(), .clip = given.clip()};
  read_field(given, "pre_roll_seconds", policy.pre_roll);
  read_field(given, "post_roll_seconds", policy.post_roll);
  read_field(given, "max_event_seconds", policy.max_event);
  return policy;
}

}  // namespace ocelli

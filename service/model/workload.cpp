#include "service/model/workload.h"

#include "pipeline/capture/origin.h"
#include "service/model/address.h"
#include "service/model/convert.h"
#include "service/model/evidence_policy.h"
#include "service/model/setting_path.h"

namespace ocelli {
namespace {

bool is_local(const std::string& uri) {
  const std::optional<Origin> origin = origin_of(uri);
  return !origin || Address{origin->host}.loopback();
}

}  // namespace

Workload workload_of(const v1::Camera& camera) {
  Workload workload{.analysis = to_settings(camera.analysis()),
                    .decoder = to_choice(camera.decoder()),
                    .evidence = evidence_policy(camera),
                    .local = is_local(camera.uri())};
  if (camera.main_uri().empty()) return workload;
  workload.main.emplace();
  workload.main_local = is_local(camera.main_uri());
  return workload;
}

void describe_evidence(const std::string& main_profile, const v1::Camera::Evidence& evidence,
                       Workload& workload) {
  v1::Camera camera;
  *camera.mutable_evidence() = evidence;
  workload.evidence = evidence_policy(camera);
  if (main_profile.empty()) return;
  workload.main = as_setting("main_profile", [&] { return parse_profile(main_profile); });
  if (!evidence.has_picture() && !evidence.has_clip())
    workload.evidence.picture = workload.evidence.clip = true;
}

}  // namespace ocelli

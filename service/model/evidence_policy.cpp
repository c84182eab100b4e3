#include "service/model/evidence_policy.h"

#include <fmt/core.h>

#include <cmath>

#include "ocelli/v1/camera.pb.h"
#include "vision/settings.h"

namespace ocelli {
namespace {

Seconds roll(const char* path, double seconds) {
  constexpr double longest = 60;
  if (std::isnan(seconds) || seconds < 0 || seconds > longest) {
    throw InvalidSetting(path, fmt::format("must be from 0 to {}, not {}", longest, seconds));
  }
  return Seconds(seconds);
}

}  // namespace

EvidencePolicy evidence_policy(const v1::Camera& camera) {
  const auto& given = camera.evidence();
  EvidencePolicy policy{.picture = given.picture(), .clip = given.clip()};
  if (given.has_pre_roll_seconds())
    policy.pre_roll = roll("evidence.pre_roll_seconds", given.pre_roll_seconds());
  if (given.has_post_roll_seconds()) {
    policy.post_roll = roll("evidence.post_roll_seconds", given.post_roll_seconds());
  }
  if (policy.clip && !camera.analysis().privacy().empty()) {
    throw InvalidSetting(
        "evidence.clip",
        "cannot be on for a camera with privacy areas: a clip is the camera's own packets, in "
        "which nothing can be blanked. Turn clips off, or remove the areas");
  }
  return policy;
}

}  // namespace ocelli

#include "service/fleet/api/camera_rules.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>

#include <algorithm>

#include "pipeline/capture/origin.h"
#include "pipeline/media/profile.h"
#include "service/model/camera_fields.h"
#include "service/model/convert.h"
#include "service/model/setting_path.h"
#include "service/model/source_rules.h"
#include "service/model/text.h"

namespace ocelli::fleet {
namespace {

bool is_dns_label(const std::string& label) {
  const auto allowed = [](char c) { return absl::ascii_islower(c) || absl::ascii_isdigit(c) || c == '-'; };
  return !label.empty() && label.front() != '-' && label.back() != '-' && std::ranges::all_of(label, allowed);
}

v1::Camera demand_of(const v1::Camera& camera) {
  v1::Camera demand;
  demand.set_profile(camera.profile());
  demand.set_decoder(camera.decoder());
  *demand.mutable_analysis() = camera.analysis();
  *demand.mutable_node_selector() = camera.node_selector();
  return demand;
}

}  // namespace

void check_resource_name(const std::string& id) {
  const std::vector<std::string> labels = absl::StrSplit(id, '.');
  if (std::ranges::all_of(labels, is_dns_label)) return;
  throw Error(ErrorCode::invalid_argument,
              quote(id) +
                  " cannot be a camera's id in a fleet, where it names a Kubernetes object: use lower-case "
                  "letters, digits, '-' and '.', with a letter or digit at each end and beside each '.'");
}

void check_for_fleet(const v1::Camera& camera, const std::shared_ptr<const NetworkPolicy>& networks) {
  if (!camera.device().empty()) {
    throw InvalidSetting("device",
                         "cannot pin a camera in a fleet, whose workers come and go: give a node_selector");
  }
  if (!camera.password_file().empty()) {
    throw InvalidSetting(
        "password_file",
        "is not for a fleet: give the password, which goes to a Secret, or name a Secret in the "
        "Camera's passwordSecretRef");
  }
  if (!camera.profile().empty()) as_setting("profile", [&] { parse_profile(camera.profile()); });
  Source source = ocelli::to_spec(camera).source;
  // Only its worker knows which files it may read.
  if (source_kind(source.uri) != SourceKind::file) SourceRules{.networks = networks}.complete(camera, source);
}

bool same_demand(const v1::Camera& a, const v1::Camera& b) {
  return comparable(demand_of(a)) == comparable(demand_of(b));
}

bool same_recipient(const v1::Camera& a, const v1::Camera& b) {
  return origin_of(a.uri()) == origin_of(b.uri()) &&
         a.tls().SerializeAsString() == b.tls().SerializeAsString();
}

}  // namespace ocelli::fleet

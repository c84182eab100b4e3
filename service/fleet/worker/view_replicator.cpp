#include "service/fleet/worker/view_replicator.h"

#include <absl/strings/escaping.h>
#include <spdlog/spdlog.h>

#include "pipeline/capture/source.h"
#include "pipeline/scene/view/view_memory.h"
#include "service/fleet/kube/json_fields.h"
#include "service/model/convert.h"
#include "service/model/text.h"
#include "service/node/node.h"

namespace ocelli::fleet {
namespace {

constexpr Seconds round_interval{0.25};
constexpr Seconds pause_after_failure{3};
// Of a view that only drifts. Tampering, an accepted view and a new privacy area are written at once.
constexpr std::chrono::seconds comparison_interval{30};

// With part of the uid, so that a new camera never meets the view of a deleted namesake.
std::string name_for(const CameraResource& camera) {
  return fmt::format("{}-{:.8}", camera.id, camera.uid);
}

}  // namespace

ViewReplicator::ViewReplicator(kube::Client& client, Node& node, const Reconciler& reconciler)
    : client_(client),
      node_(node),
      reconciler_(reconciler),
      rounds_("proper views will not follow cameras that move", round_interval,
              [this](const std::stop_token& stop) { replicate(stop); }) {}

void ViewReplicator::follow_cameras() {
  auto before = std::exchange(replicas_, {});
  for (const Assignment& assignment : reconciler_.assignments()) {
    if (!assignment.running) continue;
    const auto& camera = assignment.resource;
    std::string uri;
    try {
      uri = node_.camera(camera->id).uri();  // which may be an earlier spec's
    } catch (const Error&) {
      continue;  // it has just left
    }
    Replica& replica = replicas_[camera->uid] = std::move(before[camera->uid]);
    if (auto memory = node_.views().of(camera->id, uri); memory != replica.memory)
      replica = {.source = printable(redact_uri(uri)), .memory = std::move(memory)};
    if (replica.camera && replica.camera->generation != camera->generation) replica.due = {};
    replica.camera = camera;
  }
}

void ViewReplicator::read(Replica& replica) {
  const kube::Json object = client_.find(camera_view_kind, name_for(*replica.camera));
  replica.read = true;
  replica.due = {};
  replica.version = kube::version_of(object);
  replica.stored.clear();
  if (kube::text_in(object, "source") != replica.source) return;
  std::string bytes;
  if (!absl::Base64Unescape(kube::text_in(object, "view"), &bytes)) bytes.clear();
  if (const auto view = view::decode_proper_view(bytes)) {
    replica.memory->adopt(*view);
    replica.stored = std::move(bytes);
  } else {
    spdlog::warn("the CameraView {} cannot be read, so camera {} learns its proper view again",
                 name_for(*replica.camera), replica.camera->id);
  }
}

void ViewReplicator::write_if_changed(Replica& replica) {
  const Instant now = Instant::clock::now();
  const int revision = replica.memory->revision();
  if (revision == replica.revision && now < replica.due) return;
  // The privacy areas of the spec, since a camera that sends nothing has not told its memory of new ones.
  const CameraResource& camera = *replica.camera;
  v1::Analysis areas;
  *areas.mutable_privacy() = camera.camera.analysis().privacy();
  const auto view = replica.memory->proper_view(to_settings(areas));
  if (differs_materially(view::decode_proper_view(replica.stored).value_or(view::ProperView{}), view)) {
    std::string bytes = encode(view);
    kube::Json object = {{"apiVersion", "ocelli.io/v1"},
                         {"kind", "CameraView"},
                         {"metadata", {{"name", name_for(camera)}, {"ownerReferences", owned_by(camera)}}},
                         {"source", replica.source},
                         {"view", absl::Base64Escape(bytes)}};
    const bool first = replica.version.empty();
    if (!first) object["metadata"]["resourceVersion"] = replica.version;
    try {
      replica.version = kube::version_of(first ? client_.create(camera_view_kind, object)
                                               : client_.replace(camera_view_kind, object));
    } catch (const Error& error) {
      // The camera's last worker wrote as it gave it up, or the resource was deleted.
      const ErrorCode code = error.code();
      if (code != (first ? ErrorCode::already_exists : ErrorCode::conflict) &&
          (first || code != ErrorCode::not_found)) {
        throw;
      }
      replica.read = false;
      return;
    }
    replica.stored = std::move(bytes);
  }
  replica.revision = revision;
  replica.due = now + comparison_interval;
}

void ViewReplicator::replicate(const std::stop_token& stop) {
  follow_cameras();
  try {
    // First, since tampering goes unreported until then.
    for (auto& [uid, replica] : replicas_) {
      if (!replica.read && !stop.stop_requested()) read(replica);
    }
    for (auto& [uid, replica] : replicas_) {
      if (replica.read && !stop.stop_requested()) write_if_changed(replica);
    }
  } catch (const Error&) {
    kube::sleep_for(pause_after_failure, stop);
    throw;
  }
}

}  // namespace ocelli::fleet

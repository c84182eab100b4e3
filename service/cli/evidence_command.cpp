#include "service/cli/evidence_command.h"

#include <fmt/core.h>

#include "ocelli/v1/event.pb.h"
#include "service/cli/client.h"
#include "service/cli/time_flag.h"
#include "service/model/convert.h"
#include "service/model/evidence_policy.h"
#include "service/model/text.h"
#include "service/tools/figures.h"

namespace ocelli::cli {

void add_evidence(const CameraFlags& flags, v1::Camera& camera, google::protobuf::FieldMask& mask) {
  for (const auto& kind : flags.evidence) {
    if (lower_case(kind) == "picture") {
      camera.mutable_evidence()->set_picture(true);
    } else if (lower_case(kind) == "clip") {
      camera.mutable_evidence()->set_clip(true);
    } else if (lower_case(kind) != "none" || flags.evidence.size() > 1) {
      throw UsageError("--evidence takes picture, clip or both, or else none, not " + quote(kind));
    }
  }
  if (!flags.evidence.empty()) {
    mask.add_paths("evidence.picture");
    mask.add_paths("evidence.clip");
  }
  if (flags.pre_roll_seconds) {
    camera.mutable_evidence()->set_pre_roll_seconds(*flags.pre_roll_seconds);
    mask.add_paths("evidence.pre_roll_seconds");
  }
  if (flags.post_roll_seconds) {
    camera.mutable_evidence()->set_post_roll_seconds(*flags.post_roll_seconds);
    mask.add_paths("evidence.post_roll_seconds");
  }
}

std::string evidence_text(const v1::Camera& camera) {
  const EvidencePolicy policy = evidence_policy(camera);
  if (!policy.clip) return policy.picture ? "pictures" : "";
  return fmt::format("{}clips from {} s before to {} s after", policy.picture ? "pictures, and " : "",
                     policy.pre_roll.count(), policy.post_roll.count());
}

void save_evidence(const EvidenceFlags& flags, const Client& client) {
  if (flags.event.empty()) throw UsageError("EVENT_ID is required");
  if (flags.output == "-" && client.json) throw UsageError("--json and --output - both need standard output");
  v1::ReadEvidenceRequest request;
  request.set_event_id(printable(flags.event));
  request.set_kind(flags.clip ? v1::Evidence::CLIP : v1::Evidence::PICTURE);
  v1::Evidence evidence;
  const auto gather = [&](const v1::ReadEvidenceResponse& part) {
    evidence.set_mime_type(part.mime_type());
    evidence.mutable_data()->append(part.data());
    return true;
  };
  connect(client)->stream<v1::ReadEvidenceResponse>(request, {gather});
  if (flags.output == "-") return print(evidence.data());
  if (client.json && flags.output.empty()) return show(client, evidence, {});

  const char* const clip_extension = evidence.mime_type() == "video/mp4" ? ".mp4" : ".mov";
  const auto file =
      !flags.output.empty() ? flags.output : flags.event + (flags.clip ? clip_extension : ".jpg");
  OutputFile(file).write(evidence.data());
  const auto size = bytes(static_cast<double>(evidence.data().size()));
  evidence.clear_data();
  show(client, evidence, fmt::format("Saved {}: {}.\n", file, size));
}

void delete_evidence(const DeleteEvidenceFlags& flags, const Client& client) {
  if (flags.event.empty() && flags.camera.empty()) throw UsageError("name an EVENT_ID or a --camera");
  v1::DeleteEvidenceRequest request;
  request.set_event_id(printable(flags.event));
  request.set_camera(printable(flags.camera));
  const auto [since, until] = parse_time_range(flags.since, flags.until);
  if (since) *request.mutable_start_time() = to_message(*since);
  if (until) *request.mutable_end_time() = to_message(*until);
  request.set_validate_only(flags.dry_run);
  const auto reply = connect(client)->call<v1::DeleteEvidenceResponse>(request);
  show(
      client, reply,
      fmt::format("{} {} ({}).\n", flags.dry_run ? "Would delete" : "Deleted",
                  counted(reply.deleted_files(), "file"), bytes(static_cast<double>(reply.deleted_bytes()))));
}

}  // namespace ocelli::cli

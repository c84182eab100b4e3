#include <fmt/core.h>

#include "ocelli/v1/event.pb.h"
#include "service/cli/client.h"
#include "service/cli/command.h"
#include "service/cli/time_flag.h"
#include "service/cli/views.h"
#include "service/model/convert.h"
#include "service/model/fields.h"
#include "service/model/names.h"
#include "service/model/text.h"
#include "service/tools/figures.h"

namespace ocelli::cli {
namespace {

struct SnapshotFlags {
  std::string id;
  std::string kind = "picture";
  std::string output;
};

struct EvidenceFlags {
  std::string event;
  bool clip = false;
  std::string output;
};

struct DeleteEvidenceFlags {
  std::string event;
  std::string camera;
  std::string since;
  std::string until;
  bool dry_run = false;
};

v1::GetSnapshotRequest::Format format_of(const std::filesystem::path& file) {
  const auto extension = lower_case(file.extension().string());
  if (extension == ".png") return v1::GetSnapshotRequest::PNG;
  if (extension == ".jpg" || extension == ".jpeg") return v1::GetSnapshotRequest::JPEG;
  if (extension.empty()) return v1::GetSnapshotRequest::FORMAT_UNSPECIFIED;
  throw UsageError("--output must end in .jpg or .png, not " + quote(extension));
}

void save_snapshot(const SnapshotFlags& flags, const Client& client) {
  if (flags.output == "-" && client.json) throw UsageError("--json and --output - both need standard output");
  v1::GetSnapshotRequest request;
  request.set_name(camera_name(camera_id_of_either(flags.id)));
  set_enum(request, "kind", flags.kind);
  request.set_format(format_of(flags.output));
  auto snapshot = connect(client)->call<v1::Snapshot>(request);
  if (flags.output == "-") return print(snapshot.data());
  // The reply is the result here, picture and all.
  if (client.json && flags.output.empty()) return show(client, snapshot, {});

  const auto file = !flags.output.empty()
                        ? flags.output
                        : camera_id(request.name()) + (flags.kind == "picture" ? "" : "-" + flags.kind) +
                              (snapshot.mime_type() == "image/png" ? ".png" : ".jpg");
  OutputFile(file).write(snapshot.data());
  snapshot.clear_data();
  show(client, snapshot,
       fmt::format("Saved {}: frame {}, {}.\n", file, count(snapshot.frame()), size_text(snapshot.size())));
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

}  // namespace

void add_snapshot(const Command& program) {
  const auto command = program.add_client_command("snapshot", "Save a camera's next analysed frame");
  auto& flags = command.runs(save_snapshot);
  command.text("ID", flags.id, "", "The camera").required();
  command.choice("--kind", flags.kind, {"picture", "analyzed", "mask", "edges"}, "What to save");
  command.text("-o,--output", flags.output, "FILE",
               "A .jpg or .png file, or -; with only --json, it is in the reply [ID.jpg, ID-mask.png ...]");
}

void add_evidence(const Command& program) {
  const auto save =
      program.add_client_command("evidence", "Save the picture or clip of an event, or delete some");
  auto& flags = save.runs(save_evidence);
  save.text("EVENT_ID", flags.event, "", "The event");
  save.toggle("--clip", flags.clip, "The clip rather than the picture");
  save.text("-o,--output", flags.output, "FILE",
            "A file, or -; with only --json, it is in the reply [EVENT_ID.jpg, .mp4 or .mov]");

  const auto erase =
      save.add_client_command("delete", "Delete the pictures and clips of an event, or of a camera");
  auto& which = erase.runs(delete_evidence);
  erase.text("EVENT_ID", which.event, "", "The event");
  erase.text("--camera", which.camera, "ID", "All of this camera's, also if it was removed")
      .excludes({"EVENT_ID"});
  erase.text("--since", which.since, "TIME", "From this local time, or this long ago").needs("--camera");
  erase.text("--until", which.until, "TIME", "Before this time, likewise").needs("--camera");
  erase.toggle("--dry-run", which.dry_run, "Only count them");
}

}  // namespace ocelli::cli

#include <fmt/core.h>
#include <google/protobuf/empty.pb.h>

#include "ocelli/v1/system.pb.h"
#include "pipeline/base/text_file.h"
#include "pipeline/capture/trust.h"
#include "service/cli/client.h"
#include "service/cli/evidence_command.h"
#include "service/cli/period_text.h"
#include "service/cli/views.h"
#include "service/model/camera_fields.h"
#include "service/model/convert.h"
#include "service/model/fields.h"
#include "service/model/names.h"
#include "service/model/text.h"
#include "service/model/yaml.h"
#include "service/tools/camera_list.h"
#include "service/tools/figures.h"

namespace ocelli::cli {
namespace {

std::string name_of(const std::string& id) {
  return camera_name(camera_id_of_either(id));
}

// Applies SETTING=VALUE, where no value means the default, and returns the setting's path.
std::string assign(const std::string& assignment, v1::Analysis& analysis) {
  const auto equals = assignment.find('=');
  if (equals == std::string::npos) throw UsageError("--set takes SETTING=VALUE, not " + quote(assignment));
  std::vector<std::string> names;
  Message* holder = &analysis;
  for (std::size_t start = 0; start <= equals;) {
    const auto end = std::min(assignment.find('.', start), equals);
    const auto name = assignment.substr(start, end - start);
    const auto* field = find_field(*holder->GetDescriptor(), name);
    if (field == nullptr || (end < equals && (field->message_type() == nullptr || field->is_repeated()))) {
      throw UsageError(fmt::format("unknown setting {}; {}", quote(assignment.substr(0, equals)),
                                   suggest_field(*holder->GetDescriptor(), name)));
    }
    names.push_back(field->name());
    if (end < equals) holder = holder->GetReflection()->MutableMessage(holder, field);
    start = end + 1;
  }
  try {
    read_yaml(names.back() + ": " + assignment.substr(equals + 1), "--set", *holder);
  } catch (const Error& error) {
    throw UsageError(error.what());
  }
  return join(names, ".");
}

void add_arming(const CameraFlags& flags, const v1::Camera& current, v1::Camera& camera,
                google::protobuf::FieldMask& mask) {
  camera.set_paused(flags.pause);
  if (flags.pause || flags.resume) mask.add_paths("paused");
  for (const auto& period : flags.periods) *camera.mutable_schedule()->add_periods() = parse_period(period);
  if (!flags.periods.empty() || flags.clear_schedule) mask.add_paths("schedule.periods");
  if (!flags.time_zone.empty()) camera.mutable_schedule()->set_time_zone(printable(flags.time_zone));
  // Here, as the service may be in another zone than whoever is typing.
  if (settle_time_zone(current, camera) || !flags.time_zone.empty()) mask.add_paths("schedule.time_zone");
}

void set_login(const CameraFlags& flags, v1::Camera& camera, google::protobuf::FieldMask& mask) {
  if (!flags.password_file.empty()) camera.set_password(read_password_file(flags.password_file));
  camera.set_password_file(printable(flags.secret));
  if (camera.has_password() || !flags.secret.empty() || flags.clear_password) {
    mask.add_paths("password");
    mask.add_paths("password_file");
  }
  if (!flags.ca.empty()) camera.mutable_tls()->set_ca(read_authorities(flags.ca));
  if (!flags.fingerprint.empty()) camera.mutable_tls()->set_fingerprint(printable(flags.fingerprint));
  if (camera.has_tls() || flags.clear_tls) mask.add_paths("tls");
}

void set_label(const std::string& label, const std::string& flag, const std::string& field,
               google::protobuf::Map<std::string, std::string>& labels, google::protobuf::FieldMask& mask) {
  const auto equals = label.find('=');
  if (equals == std::string::npos || printable(label) != label) {
    throw UsageError(flag + " takes KEY=VALUE, not " + quote(label));
  }
  if (equals + 1 < label.size()) labels[label.substr(0, equals)] = label.substr(equals + 1);
  mask.add_paths(field + "." + label.substr(0, equals));
}

// The file is checked together with the settings that it leaves as they are in `current`.
void add_settings(const CameraFlags& flags, const v1::Camera& current, v1::Camera& camera,
                  google::protobuf::FieldMask& mask) {
  const auto origin = read_yaml_file(flags.settings, *camera.mutable_analysis());
  if (current.has_create_time()) origin.require_content();
  auto named = origin.cleared();
  for (const auto& path : populated_paths(camera.analysis())) named.insert(path);
  std::vector<std::string> paths;
  for (const auto& path : named) paths.push_back("analysis." + path);
  if (flags.replace) paths = {"analysis"};
  v1::Camera merged = current;
  copy_fields(camera, paths, merged);
  origin.blame([&] { to_settings(merged.analysis()); });
  for (const auto& path : paths) mask.add_paths(path);
}

// The camera that the flags describe, and in `mask` the fields that they name. `current` is empty for a new
// one.
v1::Camera camera_of(const CameraFlags& flags, const v1::Camera& current, google::protobuf::FieldMask& mask) {
  for (const auto& text : {flags.uri, flags.user.value_or("")}) {
    if (printable(text) != text)
      throw UsageError("the URI and user must be UTF-8 without control characters");
  }
  v1::Camera camera;
  camera.set_name(name_of(flags.id));
  camera.set_uri(flags.uri);
  camera.set_user(flags.user.value_or(""));
  camera.set_etag(printable(flags.etag));
  set_login(flags, camera, mask);
  for (const auto& label : flags.labels)
    set_label(label, "--label", "labels", *camera.mutable_labels(), mask);
  for (const auto& label : flags.node_selector) {
    set_label(label, "--node-selector", "node_selector", *camera.mutable_node_selector(), mask);
  }
  if (!flags.transport.empty()) set_enum(camera, "transport", flags.transport);
  if (!flags.decoder.empty()) set_enum(camera, "decoder", flags.decoder);
  if (!flags.settings.empty()) add_settings(flags, current, camera, mask);
  if (flags.priority) camera.set_priority(*flags.priority);
  camera.set_profile(flags.profile);
  camera.set_device(printable(flags.device));

  if (flags.priority) mask.add_paths("priority");
  if (!flags.profile.empty() || flags.clear_profile) mask.add_paths("profile");
  if (!flags.device.empty() || flags.unpin) mask.add_paths("device");
  if (!flags.uri.empty()) mask.add_paths("uri");
  if (flags.user) mask.add_paths("user");
  if (camera.has_transport()) mask.add_paths("transport");
  if (camera.has_decoder()) mask.add_paths("decoder");
  add_arming(flags, current, camera, mask);
  add_evidence(flags, camera, mask);
  for (const auto& assignment : flags.assignments) {
    mask.add_paths("analysis." + assign(assignment, *camera.mutable_analysis()));
  }
  return camera;
}

std::string outcome(const CameraFlags& flags, const std::string& done) {
  return fmt::format("Camera {} {}{}.\n", camera_id_of_either(flags.id), flags.dry_run ? "would be " : "",
                     done);
}

std::string schedule_zone(const CameraFlags& flags, const v1::Camera& camera) {
  if (flags.periods.empty()) return {};
  const auto& zone = camera.schedule().time_zone();
  return fmt::format("Its schedule is in {}.\n", zone.empty() ? "UTC" : zone);
}

v1::Camera fetch_camera(Api& api, const std::string& id) {
  v1::GetCameraRequest request;
  request.set_name(name_of(id));
  return api.call<v1::Camera>(request);
}

v1::GetSnapshotRequest::Format format_of(const std::filesystem::path& file) {
  const auto extension = lower_case(file.extension().string());
  if (extension == ".png") return v1::GetSnapshotRequest::PNG;
  if (extension == ".jpg" || extension == ".jpeg") return v1::GetSnapshotRequest::JPEG;
  if (extension.empty()) return v1::GetSnapshotRequest::FORMAT_UNSPECIFIED;
  throw UsageError("--output must end in .jpg or .png, not " + quote(extension));
}

}  // namespace

void add_camera(const CameraFlags& flags, const Client& client) {
  v1::CreateCameraRequest request;
  google::protobuf::FieldMask mask;
  *request.mutable_camera() = camera_of(flags, {}, mask);
  request.set_camera_id(camera_id_of_either(flags.id));
  request.set_validate_only(flags.dry_run);
  request.set_force(flags.force);
  const auto camera = connect(client)->call<v1::Camera>(request);
  show(client, camera, outcome(flags, "added") + schedule_zone(flags, camera));
}

void update_camera(const CameraFlags& flags, const Client& client) {
  v1::UpdateCameraRequest request;
  const auto api = connect(client);
  const bool depends = !flags.settings.empty() || !flags.periods.empty();
  *request.mutable_camera() =
      camera_of(flags, depends ? fetch_camera(*api, flags.id) : v1::Camera(), *request.mutable_update_mask());
  if (request.update_mask().paths().empty() && !flags.force) throw UsageError("name something to change");
  request.set_validate_only(flags.dry_run);
  request.set_force(flags.force);
  const auto camera = api->call<v1::Camera>(request);
  for (const auto& warning : camera.warnings()) remark("ocelli: warning: " + printable(warning));
  const bool parked = camera.state() == v1::Camera::PARKED;
  show(client, camera,
       outcome(flags, "updated") + schedule_zone(flags, camera) +
           (parked ? "It is parked: " + camera.state_reason() + ".\n" : ""));
}

void move_camera(const CameraFlags& flags, const Client& client) {
  v1::MoveCameraRequest request;
  request.set_name(name_of(flags.id));
  request.set_device(printable(flags.device));
  request.set_validate_only(flags.dry_run);
  request.set_force(flags.force);
  const auto camera = connect(client)->call<v1::Camera>(request);
  const auto& place = camera.worker().empty() ? camera.active_device() : camera.worker();
  show(client, camera, outcome(flags, flags.dry_run ? "moved" : "is on " + place));
}

void remove_camera(const CameraFlags& flags, const Client& client) {
  v1::DeleteCameraRequest request;
  request.set_name(name_of(flags.id));
  request.set_etag(printable(flags.etag));
  request.set_validate_only(flags.dry_run);
  show(client, connect(client)->call<google::protobuf::Empty>(request), outcome(flags, "removed"));
}

void get_camera(const std::string& id, const Client& client) {
  const auto camera = fetch_camera(*connect(client), id);
  show(client, camera, camera_details(camera));
}

void list_cameras(const Client& client) {
  const auto all = all_cameras(*connect(client));
  show(client, all, camera_table(in_natural_order(all)));
}

void list_duplicates(std::optional<double> threshold, const Client& client) {
  v1::FindDuplicateCamerasRequest request;
  if (threshold) request.set_min_correlation(*threshold);
  const auto api = connect(client);
  const auto duplicates = api->call<v1::FindDuplicateCamerasResponse>(request);
  show(client, duplicates, duplicates_table(duplicates));
  if (!client.json && api->call<v1::System>(v1::GetSystemRequest()).has_fleet())
    remark("Only cameras on the same worker were compared.");
}

void save_snapshot(const SnapshotFlags& flags, const Client& client) {
  if (flags.output == "-" && client.json) throw UsageError("--json and --output - both need standard output");
  v1::GetSnapshotRequest request;
  request.set_name(name_of(flags.id));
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

}  // namespace ocelli::cli

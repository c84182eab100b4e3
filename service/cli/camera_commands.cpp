#include <fmt/core.h>
#include <google/protobuf/empty.pb.h>

#include "ocelli/v1/system.pb.h"
#include "service/cli/camera_flags.h"
#include "service/cli/client.h"
#include "service/cli/command.h"
#include "service/cli/views.h"
#include "service/model/names.h"
#include "service/model/text.h"
#include "service/tools/camera_list.h"

namespace ocelli::cli {

// In inventory_commands.cpp.
void add_import_and_export(const Command& cameras);

namespace {

std::string name_of(const std::string& id) {
  return camera_name(camera_id_of_either(id));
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

void remark_on_warnings(const v1::Camera& camera) {
  for (const auto& warning : camera.warnings()) remark("ocelli: warning: " + printable(warning));
}

void add_camera(const CameraFlags& flags, const Client& client) {
  v1::CreateCameraRequest request;
  google::protobuf::FieldMask mask;
  *request.mutable_camera() = camera_of(flags, {}, mask);
  request.set_camera_id(camera_id_of_either(flags.id));
  request.set_validate_only(flags.dry_run);
  request.set_force(flags.force);
  const auto camera = connect(client)->call<v1::Camera>(request);
  remark_on_warnings(camera);
  show(client, camera, outcome(flags, "added") + schedule_zone(flags, camera));
}

void update_camera(const CameraFlags& flags, const Client& client) {
  check_assignments(flags);
  v1::UpdateCameraRequest request;
  const auto api = connect(client);
  const bool depends = !flags.settings.empty() || !flags.periods.empty() || !flags.assignments.empty();
  *request.mutable_camera() =
      camera_of(flags, depends ? fetch_camera(*api, flags.id) : v1::Camera(), *request.mutable_update_mask());
  if (request.update_mask().paths().empty() && !flags.force) throw UsageError("name something to change");
  request.set_validate_only(flags.dry_run);
  request.set_force(flags.force);
  const auto camera = api->call<v1::Camera>(request);
  remark_on_warnings(camera);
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

void list_duplicates(const std::optional<double>& threshold, const Client& client) {
  v1::FindDuplicateCamerasRequest request;
  if (threshold) request.set_min_correlation(*threshold);
  const auto api = connect(client);
  const auto duplicates = api->call<v1::FindDuplicateCamerasResponse>(request);
  show(client, duplicates, duplicates_table(duplicates));
  if (!client.json && api->call<v1::System>(v1::GetSystemRequest()).has_fleet())
    remark("Only cameras on the same worker were compared.");
}

void accept_view(const std::string& id, const Client& client) {
  v1::AcceptViewRequest request;
  request.set_name(name_of(id));
  show(client, connect(client)->call<v1::Camera>(request),
       fmt::format("What camera {} shows next becomes its proper view.\n", camera_id(request.name())));
}

void show_activity(const std::string& id, const Client& client) {
  const auto api = connect(client);
  v1::GetActivityRequest request;
  request.set_name(name_of(id));
  const auto activity = api->call<v1::Activity>(request);
  show(client, activity, heat_map(activity));
  if (client.json || activity.suggested_ignore().empty()) return;
  print(ignore_advice(activity, fetch_camera(*api, id)));
}

// One that only names a camera.
void add_with_id(const Command& cameras, const char* name, const char* help,
                 void (*run)(const std::string&, const Client&)) {
  const auto command = cameras.add_client_command(name, help);
  command.text("ID", command.runs(run), "", "The camera").required();
}

CameraFlags& runs_change(const Command& command, void (*run)(const CameraFlags&, const Client&)) {
  auto& flags = command.runs(run);
  command.text("ID", flags.id, "", "The camera").required();
  command.toggle("--dry-run", flags.dry_run, "Only check that it would work");
  return flags;
}

void add_force(const Command& command, CameraFlags& flags) {
  command.toggle("--force", flags.force, "Run it even if it does not fit, also after a restart");
}

void add_etag(const Command& command, CameraFlags& flags) {
  command.text("--etag", flags.etag, "ETAG",
               "Refuse if the camera has changed since 'cameras get' showed this");
}

}  // namespace

void add_cameras(const Command& program) {
  const auto cameras = program.add_client_command("cameras", "Add, list, change and remove cameras");
  cameras.require_command();
  const char* const uri_help = "rtsp[s]://, http[s]://, v4l2://, or a file under the media root";

  const auto add = cameras.add_client_command("add", "Add a camera");
  auto& added = runs_change(add, add_camera);
  add.text("URI", added.uri, "", uri_help).required();
  add_camera_fields(add, added);
  add_force(add, added);

  cameras.add_client_command("list", "List the cameras").runs(list_cameras);
  add_with_id(cameras, "get", "Show one camera", get_camera);
  add_with_id(cameras, "activity", "Show where a camera sees motion, and what to ignore", show_activity);
  add_with_id(cameras, "accept-view", "Make what a camera shows now its proper view", accept_view);

  const auto update = cameras.add_client_command("update", "Change a camera");
  auto& updated = runs_change(update, update_camera);
  update.text("URI,--uri", updated.uri, "URI", uri_help);
  add_camera_fields(update, updated);
  add_force(update, updated);
  add_camera_resets(update, updated);
  add_etag(update, updated);

  const auto move = cameras.add_client_command("move", "Move a camera to another device");
  auto& moved = runs_change(move, move_camera);
  move.text("DEVICE", moved.device, "",
            "Or in a fleet a worker; by default, the other one with the most headroom");
  add_force(move, moved);

  const auto remove = cameras.add_client_command("remove", "Remove a camera; its events stay");
  add_etag(remove, runs_change(remove, remove_camera));

  add_import_and_export(cameras);
  const auto duplicates =
      cameras.add_client_command("duplicates", "List streaming cameras that show the same view");
  duplicates.number("--threshold", duplicates.runs(list_duplicates),
                    "The least correlation, above 0 and at most 1 [0.95]");
}

}  // namespace ocelli::cli

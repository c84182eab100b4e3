#include "service/tools/inventory/camera_export.h"

#include "service/model/names.h"
#include "service/model/setting_options.h"
#include "service/tools/camera_list.h"

namespace ocelli {

bool holds_secret(const v1::Camera& camera) {
  const bool password = camera.password_set() && camera.password_file().empty();
  const auto masked = [](const std::string& uri) { return uri.find("***") != std::string::npos; };
  return password || masked(camera.uri()) || masked(camera.main_uri());
}

FlatSettings listed_settings(const v1::Camera& camera) {
  // The settings of the API have the names that they have in a file.
  v1::Camera inputs = camera;
  for (const auto* field : populated_fields(camera)) {
    if (!is_setting(*field)) v1::Camera::GetReflection()->ClearField(&inputs, field);
  }
  inputs.clear_password();
  // In a file, no zone would mean the reader's.
  if (!inputs.schedule().periods().empty() && inputs.schedule().time_zone().empty())
    inputs.mutable_schedule()->set_time_zone("UTC");
  auto settings = flatten(inputs);
  settings["id"].text = camera_id(camera.name());
  if (camera.forced()) settings["force"].text = "true";
  return settings;
}

ExportedCameras export_cameras(Api& api) {
  const auto list = cli::in_natural_order(cli::all_cameras(api));
  ExportedCameras exported;
  for (const auto& camera : list.cameras()) {
    exported.cameras.push_back(listed_settings(camera));
    if (holds_secret(camera)) ++exported.with_secrets;
  }
  return exported;
}

}  // namespace ocelli

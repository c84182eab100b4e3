#include "service/api/handlers.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "service/api/camera_fields.h"
#include "service/api/names.h"
#include "service/messages/convert.h"
#include "service/messages/setting_path.h"
#include "service/messages/text.h"

namespace ocelli {
namespace {

constexpr std::string_view camera_query = "cameras";

v1::Camera in_full(v1::Camera camera) {
  try {
    *camera.mutable_effective_analysis() = to_message(to_settings(camera.analysis()));
  } catch (const InvalidSetting&) {
    // Stored by a version with other limits. The camera's state says so, and it must stay readable.
    camera.clear_effective_analysis();
  }
  return shown(std::move(camera));
}

}  // namespace

int Handlers::page_size(int requested) {
  constexpr int usual = 100;
  constexpr int largest = 1000;
  if (requested < 0) throw InvalidSetting("page_size", "must not be negative");
  return requested == 0 ? usual : std::min(requested, largest);
}

v1::Camera Handlers::create_camera(const v1::CreateCameraRequest& request) {
  v1::Camera given = request.camera();
  given.set_name(camera_name(request.camera_id()));
  return in_full(backend_.create(accepted(given), {request.validate_only(), request.force()}));
}

v1::Camera Handlers::get_camera(const v1::GetCameraRequest& request) {
  return in_full(backend_.camera(camera_id(request.name())));
}

v1::ListCamerasResponse Handlers::list_cameras(const v1::ListCamerasRequest& request) {
  const int size = page_size(request.page_size());
  const auto after = request.page_token().empty() ? "" : page_position(camera_query, request.page_token());
  auto page = backend_.cameras(after, size + 1);
  v1::ListCamerasResponse response;
  if (std::ssize(page.cameras) > size) {
    page.cameras.pop_back();
    response.set_next_page_token(page_token(camera_query, camera_id(page.cameras.back().name())));
  }
  for (auto& camera : page.cameras) *response.add_cameras() = shown(std::move(camera));
  response.set_total_size(page.total);
  return response;
}

v1::Camera Handlers::update_camera(const v1::UpdateCameraRequest& request) {
  const auto& given = request.camera();
  const auto edit = [&](v1::Camera& stored) { apply_update(given, request.update_mask(), stored); };
  return in_full(backend_.update(camera_id(given.name()), given.etag(), edit,
                                 {request.validate_only(), request.force()}));
}

google::protobuf::Empty Handlers::delete_camera(const v1::DeleteCameraRequest& request) {
  backend_.remove(camera_id(request.name()), request.etag(), {request.validate_only()});
  return {};
}

v1::Camera Handlers::move_camera(const v1::MoveCameraRequest& request) {
  return in_full(
      backend_.move(camera_id(request.name()), request.device(), {request.validate_only(), request.force()}));
}

v1::FindDuplicateCamerasResponse Handlers::find_duplicate_cameras(
    const v1::FindDuplicateCamerasRequest& request) {
  constexpr double usual = 0.95;
  const double threshold = request.has_min_correlation() ? request.min_correlation() : usual;
  if (std::isnan(threshold) || threshold <= 0 || threshold > 1) {
    throw InvalidSetting("min_correlation", fmt::format("must be above 0 and at most 1, not {}", threshold));
  }
  return backend_.duplicates(threshold);
}

v1::Device Handlers::get_device(const v1::GetDeviceRequest& request) {
  const auto id = backend_.resolve_device(device_id(request.name()));
  const auto all = list_devices({});
  for (const auto& device : all.devices()) {
    if (device.name() == device_name(id)) return device;
  }
  throw Error(ErrorCode::not_found, "there is no device " + quote(id));
}

v1::ListDevicesResponse Handlers::list_devices(const v1::ListDevicesRequest& /*request*/) {
  v1::ListDevicesResponse response;
  *response.mutable_devices() = get_capacity({}).devices();
  return response;
}

v1::GetCapacityResponse Handlers::get_capacity(const v1::GetCapacityRequest& request) {
  const Workload wanted{
      .stream = request.profile().empty() ? options_.default_profile : parse_profile(request.profile()),
      .analysis = within("analysis", [&] { return to_settings(request.analysis()); }),
      .decoder = to_choice(request.decoder())};
  v1::GetCapacityResponse response;
  auto devices = backend_.devices();
  std::size_t unable = 0;
  for (auto& device : devices) {
    try {
      *device.mutable_capacity() = backend_.capacity(device_id(device.name()), wanted);
    } catch (const Error& error) {
      // One device that cannot run such cameras must not hide those that can.
      if (error.code() != ErrorCode::unsupported || ++unable == devices.size()) throw;
      device.mutable_capacity()->set_profile(to_string(wanted.stream));
      device.mutable_capacity()->add_notes(printable(error.what()));
    }
    *response.add_devices() = std::move(device);
  }
  return response;
}

v1::DrainDeviceResponse Handlers::drain_device(const v1::DrainDeviceRequest& request) {
  return backend_.drain(backend_.resolve_device(device_id(request.name())));
}

v1::Device Handlers::undrain_device(const v1::UndrainDeviceRequest& request) {
  backend_.undrain(backend_.resolve_device(device_id(request.name())));
  v1::GetDeviceRequest get;
  get.set_name(request.name());
  return get_device(get);
}

}  // namespace ocelli

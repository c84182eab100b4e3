#include "service/api/handlers.h"

#include "pipeline/media/profile.h"
#include "service/api/requests.h"
#include "service/model/names.h"
#include "service/model/text.h"

namespace ocelli {

v1::FindDuplicateCamerasResponse Handlers::find_duplicate_cameras(
    const v1::FindDuplicateCamerasRequest& request) {
  return backend_.duplicates(min_correlation_of(request));
}

v1::Device Handlers::get_device(const v1::GetDeviceRequest& request) {
  const auto id = backend_.resolve_device(device_id(request.name()));
  const auto all = list_devices({});
  for (const auto& device : all.devices()) {
    if (device.name() == device_name(id)) return device;
  }
  throw Error(ErrorCode::not_found, "there is no device " + quote(id));
}

v1::GetCapacityResponse Handlers::get_capacity(const v1::GetCapacityRequest& request) {
  const Workload wanted = workload_of(request, options_.default_profile);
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

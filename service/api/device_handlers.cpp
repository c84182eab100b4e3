#include "pipeline/media/profile.h"
#include "service/api/handlers.h"
#include "service/api/requests.h"
#include "service/model/convert.h"
#include "service/model/names.h"
#include "service/model/text.h"
#include "service/model/version.h"
#include "service/outputs/evidence/store.h"
#include "service/store/event_log.h"

namespace ocelli {

void Handlers::add_device_handlers() {
  add_handlers(&Handlers::get_device, &Handlers::get_capacity, &Handlers::drain_device,
               &Handlers::undrain_device, &Handlers::get_system);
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

// AuthorizedCall adds the caller and their role.
v1::System Handlers::get_system(const v1::GetSystemRequest& /*request*/) {
  v1::System system;
  system.set_version(version());
  const auto log = backend_.events().status();
  auto& storage = *system.mutable_storage();
  storage.set_problem(log.problem);
  storage.set_database_bytes(database_bytes(backend_.events().store().path()));
  storage.set_evidence_bytes(static_cast<std::int64_t>(backend_.evidence().status().bytes));
  storage.set_waiting_events(static_cast<std::int64_t>(log.waiting));
  storage.set_lost_events(static_cast<std::int64_t>(log.lost));
  if (log.oldest_time) *storage.mutable_oldest_event_time() = to_message(*log.oldest_time);
  storage.set_cut_short_by(std::string(log.cut_short_by));
  if (options_.describe_system) options_.describe_system(system);
  return system;
}

}  // namespace ocelli

#include "pipeline/media/profile.h"
#include "service/api/handlers.h"
#include "service/api/requests.h"
#include "service/model/convert.h"
#include "service/model/names.h"
#include "service/model/text.h"
#include "service/model/version.h"
#include "service/store/search/search_record.h"

namespace ocelli {

void Handlers::add_device_handlers() {
  add_handlers(&Handlers::get_device, &Handlers::get_capacity, &Handlers::drain_device,
               &Handlers::undrain_device, &Handlers::get_system);
}

// NOLINTNEXTLINE(readability-make-member-function-const): the table takes no const handler
v1::TestReceiverResponse Handlers::test_receiver(const v1::TestReceiverRequest& request) {
  return options_.test_receiver(request);
}

v1::Device Handlers::get_device(const v1::GetDeviceRequest& request) {
  const int index = node_.device_index(device_id(request.name()));
  return list_devices({}).devices(index);
}

v1::GetCapacityResponse Handlers::get_capacity(const v1::GetCapacityRequest& request) {
  const Workload wanted = workload_of(request, options_.default_profile);
  v1::GetCapacityResponse response;
  auto devices = node_.devices();
  std::size_t unable = 0;
  for (int index = 0; index < std::ssize(devices); ++index) {
    v1::Device& device = *response.add_devices() = std::move(devices[index]);
    try {
      *device.mutable_capacity() = node_.capacity(index, wanted);
    } catch (const Error& error) {
      // One device that cannot run such cameras must not hide those that can.
      if (error.code() != ErrorCode::unsupported || ++unable == devices.size()) throw;
      device.mutable_capacity()->set_profile(to_string(wanted.stream));
      if (wanted.main) device.mutable_capacity()->set_main_profile(to_string(*wanted.main));
      device.mutable_capacity()->add_notes(printable(error.what()));
    }
  }
  return response;
}

v1::DrainDeviceResponse Handlers::drain_device(const v1::DrainDeviceRequest& request) {
  return node_.editor().drain(node_.device_index(device_id(request.name())));
}

v1::Device Handlers::undrain_device(const v1::UndrainDeviceRequest& request) {
  const int index = node_.device_index(device_id(request.name()));
  node_.editor().undrain(index);
  return list_devices({}).devices(index);
}

// AuthorizedCall adds the caller and their role.
v1::System Handlers::get_system(const v1::GetSystemRequest& /*request*/) {
  v1::System system;
  system.set_version(version());
  const auto log = node_.events().status();
  auto& storage = *system.mutable_storage();
  storage.set_problem(log.problem);
  storage.set_database_bytes(database_bytes(node_.events().store().path()));
  storage.set_evidence_bytes(static_cast<std::int64_t>(node_.evidence().totals().bytes));
  storage.set_search_bytes(static_cast<std::int64_t>(node_.search().bytes()));
  storage.set_waiting_events(static_cast<std::int64_t>(log.waiting));
  storage.set_lost_events(static_cast<std::int64_t>(log.lost));
  if (log.oldest_time) *storage.mutable_oldest_event_time() = to_message(*log.oldest_time);
  storage.set_cut_short_by(std::string(log.cut_short_by));
  if (options_.describe_system) options_.describe_system(system);
  return system;
}

}  // namespace ocelli

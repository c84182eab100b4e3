#include <fmt/core.h>

#include "service/api/requests.h"
#include "service/fleet/api/camera_status.h"
#include "service/fleet/api/fleet_api.h"
#include "service/model/names.h"
#include "service/model/text.h"
#include "service/model/version.h"

namespace ocelli::fleet {
namespace {

constexpr Seconds report_limit{2};

void add_fit(const v1::Capacity::Fit& fit, v1::Capacity::Fit& total) {
  total.set_total_cameras(total.total_cameras() + fit.total_cameras());
  total.set_additional_cameras(total.additional_cameras() + fit.additional_cameras());
}

void make_fleet_device(const SeenWorker& worker, v1::Device& device) {
  const std::string& name = worker.record->name;
  device.set_name(device_name(fleet_device_id(name, device_id(device.name()))));
  device.clear_alias();  // every pod's GPU is its cuda:0
  device.set_worker(name);
  // One that answers while its Lease has run out is given no cameras either.
  if (worker.record->draining || !worker.alive) device.set_draining(true);
}

void add_storage(const std::string& worker, const v1::System::Storage& own, v1::System::Storage& all) {
  // A fleet's log reaches as far back as the shortest that was cut short, or else as the longest.
  const auto rank = [](const v1::System::Storage& storage) {
    const bool cut = !storage.cut_short_by().empty();
    return std::tuple(storage.has_oldest_event_time(), cut,
                      (cut ? 1 : -1) * storage.oldest_event_time().seconds());
  };
  if (rank(own) > rank(all)) {
    *all.mutable_oldest_event_time() = own.oldest_event_time();
    all.set_cut_short_by(own.cut_short_by());
  }
  if (all.problem().empty() && !own.problem().empty())
    all.set_problem("worker " + worker + ": " + own.problem());
  all.set_database_bytes(all.database_bytes() + own.database_bytes());
  all.set_evidence_bytes(all.evidence_bytes() + own.evidence_bytes());
  all.set_waiting_events(all.waiting_events() + own.waiting_events());
  all.set_lost_events(all.lost_events() + own.lost_events());
}

void add_sink(const std::string& worker, const v1::System::Sink& own, v1::System::Sink& all) {
  all.set_refused_events(all.refused_events() + own.refused_events());
  all.set_set_aside_events(all.set_aside_events() + own.set_aside_events());
  all.set_id(own.id());
  all.set_kind(own.kind());
  if (all.problem().empty() && !own.problem().empty())
    all.set_problem("worker " + worker + ": " + own.problem());
  all.set_undelivered_events(all.undelivered_events() + own.undelivered_events());
  all.set_delivered_events(all.delivered_events() + own.delivered_events());
  all.set_missed_events(all.missed_events() + own.missed_events());
}

Error left_to_kubernetes() {
  return {
      ErrorCode::unsupported,
      "in a fleet, a worker gives up its cameras when its pod is told to stop, and takes cameras once it has "
      "started: use 'kubectl drain NODE' and 'kubectl uncordon NODE', or 'kubectl delete pod WORKER'"};
}

}  // namespace

void FleetApi::add_device_handlers() {
  add_handlers(&FleetApi::get_device, &FleetApi::get_capacity, &FleetApi::drain_device,
               &FleetApi::undrain_device, &FleetApi::get_system);
}

v1::GetCapacityResponse FleetApi::get_capacity(const v1::GetCapacityRequest& request) {
  // Each worker has a default of its own, and a sum needs one profile.
  auto query = request;
  query.set_profile(to_string(workload_of(request, options_.default_profile).stream));
  auto answers = ask_all<v1::GetCapacityResponse>(workers(), query, report_limit);

  v1::GetCapacityResponse response;
  auto& fleet = *response.mutable_fleet();
  std::map<std::string, v1::ListDevicesRequest> unable;
  for (const auto& [worker, failure] : answers.failures) {
    if (failure.code() == ErrorCode::unsupported) unable[worker];
  }
  if (!unable.empty() && answers.replies.empty()) throw Error(answers.failures.at(unable.begin()->first));
  // Workers that cannot run such cameras are listed all the same, with the reason.
  for (auto& [worker, list] : ask_each<v1::ListDevicesResponse>(workers(), unable, report_limit).replies) {
    for (auto& device : *list.mutable_devices()) {
      device.mutable_capacity()->Clear();
      device.mutable_capacity()->set_profile(query.profile());
      device.mutable_capacity()->add_notes(answers.failures.at(worker).what());
    }
    *answers.replies[worker].mutable_devices() = list.devices();
    answers.failures.erase(worker);
  }
  for (const auto& entry : answers.failures) fleet.add_unreachable(entry.first);
  auto& at_limit = *fleet.mutable_at_limit();
  auto& with_headroom = *fleet.mutable_with_headroom();
  for (const auto& worker : parts_.view.workers()) {
    for (auto& device : *answers.replies[worker.record->name].mutable_devices()) {
      make_fleet_device(worker, device);
      if (!device.draining()) {
        add_fit(device.capacity().at_limit(), at_limit);
        add_fit(device.capacity().with_headroom(), with_headroom);
      }
      *response.add_devices() = std::move(device);
    }
  }
  return response;
}

v1::Device FleetApi::get_device(const v1::GetDeviceRequest& request) {
  const auto id = device_id(request.name());
  const auto all = get_capacity({});
  for (const auto& device : all.devices()) {
    if (device.name() == request.name() || device.worker() == id) return device;
  }
  for (const auto& worker : all.fleet().unreachable()) {
    if (worker == worker_of_device(id)) throw no_answer(worker);
  }
  throw Error(ErrorCode::not_found, "there is no device or worker " + quote(id));
}

v1::DrainDeviceResponse FleetApi::drain_device(const v1::DrainDeviceRequest& /*request*/) {
  throw left_to_kubernetes();
}

v1::Device FleetApi::undrain_device(const v1::UndrainDeviceRequest& /*request*/) {
  throw left_to_kubernetes();
}

// It answers before the view is filled too, since it says why that is not. AuthorizedCall adds the caller.
v1::System FleetApi::get_system(const v1::GetSystemRequest& request) {
  v1::System system;
  system.set_version(version());
  auto& fleet = *system.mutable_fleet();
  const auto placement = parts_.placer.status();
  fleet.set_leader(printable(parts_.election.leader()));
  fleet.set_workers(static_cast<int>(std::ranges::count(parts_.view.workers(), true, &SeenWorker::alive)));
  fleet.set_needed_workers(placement.needed_workers);
  fleet.set_pending_cameras(placement.pending_cameras);
  fleet.set_problem(printable(parts_.view.problem()));

  auto& storage = *system.mutable_storage();
  std::map<std::string, v1::System::Sink> sinks;
  for (const auto& [worker, own] : ask_all<v1::System>(parts_.workers, request, Seconds(1)).replies) {
    add_storage(worker, own.storage(), storage);
    for (const auto& sink : own.sinks()) add_sink(worker, sink, sinks[sink.kind() + "/" + sink.id()]);
  }
  for (auto& entry : sinks) *system.add_sinks() = std::move(entry.second);
  return system;
}

}  // namespace ocelli::fleet

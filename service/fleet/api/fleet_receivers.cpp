#include <algorithm>

#include "service/fleet/api/event_list.h"
#include "service/fleet/api/fleet_api.h"
#include "service/model/event_kinds.h"
#include "service/model/names.h"

namespace ocelli::fleet {
namespace {

constexpr Seconds test_limit{55};  // a worker gives up before this

// All have the same receivers, so one that has a picture to link to is best.
std::string worker_for_test(Workers& workers) {
  auto roster = workers.roster();
  std::erase_if(roster, [](const auto& entry) { return entry.second.stopped || !entry.second.answers; });
  if (roster.empty()) throw Error(ErrorCode::failed_precondition, "no worker is there to send the test");
  v1::ListEventsRequest recent;
  recent.set_newest_first(true);
  for (const int type : types_with_evidence()) recent.add_types(static_cast<v1::Event::Type>(type));
  const auto page = list_events(workers, recent);
  for (const v1::Event& event : page.events()) {
    if (roster.contains(event.worker()) && std::ranges::count(event.evidence(), v1::Evidence::PICTURE) > 0)
      return event.worker();
  }
  return roster.begin()->first;
}

}  // namespace

v1::TestReceiverResponse FleetApi::test_receiver(const v1::TestReceiverRequest& request) {
  const std::string camera = request.camera().empty() ? "" : camera_id_of_either(request.camera());
  const std::string worker =
      camera.empty() ? worker_for_test(workers()) : parts_.cameras.resource(camera)->status.worker;
  if (worker.empty())
    throw Error(ErrorCode::failed_precondition,
                "camera " + camera + " is pending, so no worker can send its test");
  v1::TestReceiverResponse response;
  call_one(workers(), worker, request, response, test_limit);
  response.set_worker(worker);
  return response;
}

}  // namespace ocelli::fleet

// A fleet's CameraDirectory. Only an event takes a call to a worker.
#include "service/fleet/api/event_list.h"
#include "service/fleet/api/fleet_api.h"

namespace ocelli::fleet {

std::optional<v1::Camera> FleetApi::find_camera(const std::string& id) {
  require_filled(parts_.view);
  const auto resource = parts_.view.camera(id);
  return resource ? std::optional(resource->camera) : std::nullopt;
}

std::vector<v1::Camera> FleetApi::every_camera() {
  require_filled(parts_.view);
  std::vector<v1::Camera> cameras;
  for (const auto& resource : parts_.view.cameras()) cameras.push_back(resource->camera);
  return cameras;
}

v1::Event FleetApi::logged_event(const std::string& id) {
  return find_event(workers(), id).event;
}

}  // namespace ocelli::fleet

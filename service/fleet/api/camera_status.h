#pragma once

#include <string>
#include <vector>

#include "service/fleet/api/workers.h"
#include "service/fleet/fleet_view.h"

// Camera resources as the API shows them. Any thread may call these.
namespace ocelli::fleet {

// Changes with the spec, and not with the status.
std::string etag_of(const CameraResource& resource);

// With what their workers say of them now, or else with the status in the resource. They are a run of the
// fleet's cameras, in order of id, that starts after `after_id`.
std::vector<v1::Camera> with_status(Workers& workers, const std::vector<FleetView::Camera>& resources,
                                    const std::string& after_id);
v1::Camera with_status(Workers& workers, const CameraResource& resource);

// A device's id in the fleet, where every CPU calls itself cpu.
std::string fleet_device_id(const std::string& worker, const std::string& own_id);
// Of such an id, or of a worker's name.
std::string worker_of_device(const std::string& id);

}  // namespace ocelli::fleet

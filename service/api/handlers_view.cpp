#include "service/api/handlers.h"
#include "service/model/convert.h"
#include "service/model/names.h"

namespace ocelli {

v1::Activity Handlers::get_activity(const v1::GetActivityRequest& request) {
  const Activity activity = backend_.activity(camera_id(request.name()));
  v1::Activity reply;
  *reply.mutable_size() = to_message(activity.size);
  reply.mutable_cells()->Add(activity.cells.begin(), activity.cells.end());
  reply.set_observed_seconds(activity.observed.count());
  for (const Polygon& area : activity.suggested_ignore) *reply.add_suggested_ignore() = to_message(area);
  return reply;
}

v1::Camera Handlers::accept_view(const v1::AcceptViewRequest& request) {
  backend_.accept_view(camera_id(request.name()));
  v1::GetCameraRequest get;
  get.set_name(request.name());
  return get_camera(get);
}

}  // namespace ocelli

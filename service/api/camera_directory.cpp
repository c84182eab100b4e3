// One machine's CameraDirectory. Its logged_event() is with the handlers of evidence.
#include "service/api/handlers.h"

namespace ocelli {

std::optional<v1::Camera> Handlers::find_camera(const std::string& id) try {
  return node_.camera(id);
} catch (const Error& error) {
  if (error.code() != ErrorCode::not_found) throw;
  return std::nullopt;
}

std::vector<v1::Camera> Handlers::every_camera() {
  return node_.reader().all_cameras();
}

}  // namespace ocelli

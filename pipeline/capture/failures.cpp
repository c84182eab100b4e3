#include "pipeline/capture/failures.h"

#include <fmt/core.h>

namespace ocelli::failures {

Failure of_status(unsigned status, bool has_credentials) {
  if (status == 401) {
    return {
        CameraState::auth_failed,
        has_credentials ? "the camera refused the user or password" : "the camera needs a user and password",
        Cause::wrong_password};
  }
  if (status == 403) {
    return {CameraState::auth_failed, "the camera forbids this user the stream (403)", Cause::wrong_password};
  }
  if (status == 404) {
    return {CameraState::offline, "the camera has no stream at this path (404)", Cause::wrong_path};
  }
  // As MediaMTX, among others, answers for a path that it does not have.
  if (status == 400) {
    return {CameraState::offline, "the camera answered with status 400, which often means a wrong path"};
  }
  if (status == 461) return {CameraState::offline, "the camera refuses the transport (461)"};
  return {CameraState::offline, fmt::format("the camera answered with status {}", status)};
}

}  // namespace ocelli::failures

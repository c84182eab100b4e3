#pragma once

#include "pipeline/capture/connection.h"

// How connections fail, in the same words for every protocol.
namespace ocelli::failures {

// For an RTSP or HTTP reply that is not a success.
Failure of_status(unsigned status, bool has_credentials);

constexpr bool is_redirect(unsigned status) {
  return (status >= 301 && status <= 303) || status == 307 || status == 308;
}

inline const Failure unknown_host{CameraState::offline, "cannot connect: the host name is unknown",
                                  Cause::unknown_host};
inline const Failure refused{CameraState::offline,
                             "cannot connect: the connection was refused, or there is no route to the host",
                             Cause::refused};
inline const Failure timed_out{CameraState::offline, "cannot connect: timed out", Cause::timed_out};
inline const Failure not_allowed{CameraState::offline,
                                 "the camera's address is outside the allowed networks"};
inline const Failure no_tls{CameraState::offline, "the TLS handshake failed: does this port speak TLS?"};
inline const Failure closed{CameraState::offline, "the camera closed the connection"};
inline const Failure too_large{CameraState::offline,
                               "the camera sent a picture past the limit of 16 MiB, or one without an end"};

}  // namespace ocelli::failures

#pragma once

#include <stdexcept>
#include <utility>

#include "pipeline/capture/connection.h"

namespace ocelli::rtsp {

// Ends the setting up of a session.
struct Setback : std::runtime_error {
  explicit Setback(Failure cause, bool transport_at_fault = false)
      : std::runtime_error(cause.reason), failure(std::move(cause)), of_transport(transport_at_fault) {}

  Failure failure;
  bool of_transport;  // the other one may work
};

}  // namespace ocelli::rtsp

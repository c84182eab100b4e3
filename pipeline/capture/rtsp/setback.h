#pragma once

#include <optional>
#include <stdexcept>
#include <utility>

#include "pipeline/capture/connection.h"

namespace ocelli::rtsp {

// Ends the setting up of a session.
struct Setback : std::runtime_error {
  explicit Setback(Failure cause, std::optional<TransportChoice::Fault> fault = std::nullopt)
      : std::runtime_error(cause.reason), failure(std::move(cause)), of_transport(fault) {}

  Failure failure;
  std::optional<TransportChoice::Fault> of_transport;  // if the other one may work
};

}  // namespace ocelli::rtsp

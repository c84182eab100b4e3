#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "pipeline/resources/resource.h"
#include "vision/decoder_caps.h"

namespace ocelli {

// `estimated` comes from calibration alone. `measured` has been checked against the cameras now running.
enum class Basis { estimated, measured };

constexpr std::string_view to_string(Basis basis) {
  return basis == Basis::measured ? "measured" : "estimated";
}

// Amounts are in unit_of(resource).
struct ResourceBudget {
  Resource resource = Resource::host_cpu;
  double used = 0;  // by the running cameras, and by the service itself
  double limit = 0;
  double per_camera = 0;  // what one camera of the profile asked about takes
  Basis basis = Basis::estimated;
  bool limit_is_lower_bound = false;  // "at least": the end has not been seen, so it limits no figure

  // Empty where the true limit is not known.
  std::optional<double> utilization() const {
    return limit > 0 && !limit_is_lower_bound ? std::optional(used / limit) : std::nullopt;
  }
};

// How many cameras of one profile fit.
struct Fit {
  int total = 0;                             // on the device with no other camera
  int additional = 0;                        // beside those running
  Resource bottleneck = Resource::host_cpu;  // runs out first as cameras are added to those running
};

struct CapacityReport {
  std::vector<ResourceBudget> resources;  // those that the device has, in the order of all_resources
  DecodeRoute route = DecodeRoute::none;  // that cameras of the profile would take
  Fit at_limit;
  Fit with_headroom;
  double headroom = 0;             // the share of every limit that `with_headroom` leaves free
  Basis basis = Basis::estimated;  // of the bottleneck
  std::vector<std::string> notes;  // whole sentences on what the figures assume or leave out
};

}  // namespace ocelli

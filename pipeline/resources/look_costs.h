#pragma once

#include "pipeline/resources/resource.h"

namespace ocelli {

// Of the time, for which something moves in a camera's view, until that has been measured.
inline constexpr double default_busy_share = 0.2;

// What one model's detector was timed at on one device, in full batches and with the device to itself.
struct LookCosts {
  double per_second = 0;    // 0 without a model
  double busy_seconds = 0;  // a look, as the detector counts them; on a GPU, calls at once may overlap
  double host_seconds = 0;  // a look, of a core

  // The resource whose time the network takes.
  static constexpr Resource runs_on(bool gpu) { return gpu ? Resource::gpu_time : Resource::host_cpu; }

  // What one look a second takes, if its time is `scale` times as long as here.
  constexpr Amounts of_one(bool gpu, double scale) const {
    Amounts amounts;
    if (per_second <= 0) return amounts;
    amounts[Resource::looks] = 1;
    amounts[Resource::host_cpu] = host_seconds;
    if (gpu) amounts[Resource::gpu_time] = 1 / per_second;
    amounts[runs_on(gpu)] *= scale;
    return amounts;
  }
  bool operator==(const LookCosts&) const = default;
};

}  // namespace ocelli

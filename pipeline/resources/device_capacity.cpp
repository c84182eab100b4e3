#include "pipeline/resources/device_capacity.h"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <utility>

namespace ocelli {
namespace {

constexpr Resource sessions = Resource::decoder_sessions;
constexpr Resource gpu_memory = Resource::gpu_memory;

Amounts use_of(const Correction& correction, const Amounts& committed) {
  Amounts used = committed * correction.scale;
  used += correction.fixed;
  for (double& amount : used.values) amount = std::max(0.0, amount);
  return used;
}

std::vector<std::string> notes_on_decoders(const DeviceCapacity& capacity, const CameraCost& cost) {
  const Room all = ResourcePool(capacity.limits().with_headroom(0)).room_for(cost);
  const double limit = capacity.limit[sessions];
  std::vector<std::string> notes;
  if (capacity.sessions_at_least && all.taken[sessions] > limit) {
    notes.push_back(
        fmt::format("The driver's limit on hardware decoders is not known yet, and may be lower than the "
                    "{:.0f} that these cameras would take.{}",
                    all.taken[sessions], limit > 0 ? fmt::format(" It allows at least {:.0f}.", limit) : ""));
  }
  if (all.shared > 0) {
    notes.push_back(fmt::format("From {} decoders on, {:.0f} such cameras share each further one.",
                                capacity.watermark, 1 / cost.shared.value()[sessions]));
  }
  if (all.spilled > 0) {
    notes.push_back(fmt::format(
        "The driver allows {} hardware decoders, so {} of these cameras would be decoded in software.", limit,
        all.spilled));
  }
  return notes;
}

}  // namespace

ResourceLimits DeviceCapacity::limits() const {
  ResourceLimits limits{limit, use_of(correction, {}), headroom, watermark};
  for (const Resource resource : all_resources) {
    const bool unknown = resource == sessions ? sessions_at_least : limit[resource] <= 0;
    if (unknown) limits.total[resource] = std::numeric_limits<double>::infinity();
  }
  // Headroom is a share of the memory that cameras can have. A tenth of the whole GPU would leave them none
  // beside a process that holds the other nine.
  limits.total[gpu_memory] -= std::exchange(limits.fixed[gpu_memory], 0);
  return limits;
}

CapacityReport DeviceCapacity::report(const Amounts& committed, CameraCost wanted) const {
  wanted.for_each_route([&](Amounts& amounts) { amounts = amounts * correction.scale; });
  const Amounts used = use_of(correction, committed);
  const ResourceLimits idle = limits();
  ResourceLimits busy = idle;
  busy.fixed = used;
  busy.fixed[gpu_memory] -= use_of(correction, {})[gpu_memory];  // limits() has taken it off the total
  const auto fit = [&](double left_free) {
    const Room more = ResourcePool(busy.with_headroom(left_free)).room_for(wanted);
    return Fit{ResourcePool(idle.with_headroom(left_free)).room_for(wanted).cameras, more.cameras,
               more.bottleneck};
  };

  const Reservation preferred = wanted.on(DecodeRoute::none);
  CapacityReport report{.route = preferred.route,
                        .at_limit = fit(0),
                        .with_headroom = fit(headroom),
                        .headroom = headroom,
                        .notes = notes_on_decoders(*this, wanted)};
  report.basis = correction.basis[report.at_limit.bottleneck];
  const Amounts next = ResourcePool(busy).next(wanted).amounts;
  for (const Resource resource : all_resources) {
    if (limit[resource] <= 0 && preferred.amounts[resource] <= 0) continue;
    report.resources.push_back({resource, used[resource], limit[resource], next[resource],
                                correction.basis[resource], resource == sessions && sessions_at_least});
  }
  return report;
}

// What a frame costs the CPU varies with the scene, and from one calibration to the next, by as much as the
// usual headroom.
double headroom_for(double wanted, bool gpu, const Correction& correction) {
  constexpr double doubt = 0.1;
  if (gpu || correction.basis[Resource::host_cpu] == Basis::measured) return wanted;
  return std::min(wanted + std::min(wanted, doubt), max_headroom);
}

}  // namespace ocelli

#include "pipeline/resources/device_capacity.h"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <utility>

namespace ocelli {
namespace {

constexpr Resource sessions = Resource::decoder_sessions;
constexpr Resource gpu_memory = Resource::gpu_memory;

Amounts fixed_use(const Correction& correction) {
  Amounts used = correction.fixed;
  for (double& amount : used.values) amount = std::max(0.0, amount);
  return used;
}

bool sessions_assumed(const DeviceCapacity& capacity) {
  return capacity.sessions_at_least && capacity.limit[sessions] <= assumed_decoder_limit;
}

std::vector<std::string> notes_on_decoders(const DeviceCapacity& capacity, const CameraCost& cost) {
  const Room all = ResourcePool(capacity.limits().with_headroom(0)).room_for(cost);
  const double seen = capacity.limit[sessions];
  std::vector<std::string> notes;
  if (capacity.sessions_at_least && all.taken[sessions] > seen) {
    const std::string assumption =
        sessions_assumed(capacity) ? fmt::format(", and is assumed to be {}", assumed_decoder_limit) : "";
    notes.push_back(fmt::format(
        "The driver's limit on hardware decoders is not known yet{}. These cameras would take {:.0f}.{}",
        assumption, all.taken[sessions], seen > 0 ? fmt::format(" It allows at least {:.0f}.", seen) : ""));
  }
  if (all.shared > 0) {
    notes.push_back(fmt::format("From {} cameras on, {:.0f} such cameras share each decoder.",
                                capacity.watermark, 1 / cost.shared.value()[sessions]));
  }
  if (all.spilled > 0) {
    notes.push_back(
        fmt::format("The hardware decoders serve {} of these cameras, and {} would be decoded in software.",
                    all.cameras - all.spilled, all.spilled));
  }
  return notes;
}

}  // namespace

ResourceLimits DeviceCapacity::limits() const {
  ResourceLimits limits{limit, fixed_use(correction), headroom, watermark};
  for (const Resource resource : all_resources) {
    const bool unknown = resource == sessions ? sessions_at_least : limit[resource] <= 0;
    if (unknown) limits.total[resource] = std::numeric_limits<double>::infinity();
  }
  if (sessions_assumed(*this) && limit[Resource::decoder_throughput] > 0)
    limits.total[sessions] = assumed_decoder_limit;
  if (limit[Resource::gpu_time] > 0 && correction.basis[Resource::host_cpu] != Basis::measured)
    limits.fixed[Resource::host_cpu] = std::max(limits.fixed[Resource::host_cpu], batching_cores);
  // Headroom is a share of the memory that cameras can have. A tenth of the whole GPU would leave them none
  // beside a process that holds the other nine.
  limits.total[gpu_memory] -= std::exchange(limits.fixed[gpu_memory], 0);
  return limits;
}

CapacityReport DeviceCapacity::report(std::span<const Booking> running, const CameraCost& wanted,
                                      const Amounts& neighbours) const {
  const ResourceLimits idle = limits();
  ResourcePool busy(idle);
  busy.count_neighbour(neighbours);
  for (const auto& [cost, route] : running)
    busy.reserve(route == DecodeRoute::none ? busy.next(cost) : busy.on(cost, route));
  const auto fit = [&](double left_free) {
    ResourcePool pool = busy;
    pool.set_limits(idle.with_headroom(left_free));
    const Room more = pool.room_for(wanted);
    return Fit{ResourcePool(pool.limits()).room_for(wanted).cameras, more.cameras, more.bottleneck};
  };

  const Reservation preferred = wanted.on(DecodeRoute::none);
  CapacityReport report{.route = preferred.route,
                        .at_limit = fit(0),
                        .with_headroom = fit(headroom),
                        .headroom = headroom,
                        .notes = notes_on_decoders(*this, wanted)};
  report.basis = correction.basis[report.at_limit.bottleneck];
  Amounts used = fixed_use(correction);
  used += busy.settled().reserved;
  const Amounts next = busy.next(wanted).amounts;
  for (const Resource resource : all_resources) {
    if (limit[resource] <= 0 && preferred.amounts[resource] <= 0) continue;
    ResourceBudget budget{resource, used[resource], limit[resource], next[resource],
                          correction.basis[resource]};
    if (resource == sessions) {
      budget.limit_is_lower_bound = sessions_at_least && !sessions_assumed(*this);
      if (sessions_assumed(*this)) budget.limit = assumed_decoder_limit;
    }
    report.resources.push_back(budget);
  }
  return report;
}

double bookable_share(const CostModel& model, const ResourceLimits& limits, const Amounts& booked) {
  const double looks = booked[Resource::looks];
  if (looks <= 0) return model.busy_share;
  const Amounts each = model.look_cost();
  double too_many = 0;
  for (const Resource resource : {Resource::looks, LookCosts::runs_on(model.calibration.gpu)}) {
    if (each[resource] > 0)
      too_many = std::max(too_many, (booked[resource] - limits.available(resource)) / each[resource]);
  }
  return model.busy_share * std::max(0.0, 1 - too_many / looks);
}

// What a frame costs the CPU varies with the scene, and from one calibration to the next, by as much as the
// usual headroom.
double headroom_for(double wanted, bool gpu, const Correction& correction) {
  constexpr double doubt = 0.1;
  if (gpu || correction.basis[Resource::host_cpu] == Basis::measured) return wanted;
  return std::min(wanted + std::min(wanted, doubt), max_headroom);
}

}  // namespace ocelli

#include "pipeline/resources/model.h"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <utility>

namespace ocelli {
namespace {

constexpr Resource sessions = Resource::decoder_sessions;
constexpr Resource gpu_memory = Resource::gpu_memory;

Amounts use_of(const Correction& correction, const Amounts& demand) {
  Amounts used = demand * correction.scale;
  used += correction.fixed;
  for (double& amount : used.values) amount = std::max(0.0, amount);
  return used;
}

}  // namespace

Claim scaled(Claim claim, const Amounts& scale) {
  claim.demand = claim.demand * scale;
  if (claim.spill) claim.spill = *claim.spill * scale;
  if (claim.shared) claim.shared = *claim.shared * scale;
  return claim;
}

Allowance CapacityModel::allowance() const {
  Allowance allowance{limit, use_of(correction, {}), headroom, watermark};
  for (const Resource resource : all_resources) {
    const bool unknown = resource == sessions ? sessions_at_least : limit[resource] <= 0;
    if (unknown) allowance.limit[resource] = std::numeric_limits<double>::infinity();
  }
  // Headroom is a share of the memory that cameras can have. A tenth of the whole GPU would leave them none
  // beside a process that holds the other nine.
  allowance.limit[gpu_memory] -= std::exchange(allowance.fixed[gpu_memory], 0);
  return allowance;
}

CapacityReport CapacityModel::report(const Amounts& committed, const Claim& claim) const {
  const Claim corrected = scaled(claim, correction.scale);
  const Budget empty = allowance().with({});
  const Amounts used = use_of(correction, committed);
  Budget now{empty.limit, used, watermark};
  now.used[gpu_memory] -= use_of(correction, {})[gpu_memory];
  const Amounts next = next_way(now, corrected).demand;
  const auto fit = [&](double left_free) {
    const Room more = room_for(now, corrected, left_free);
    return Fit{room_for(empty, corrected, left_free).cameras, more.cameras, more.bottleneck};
  };

  const bool hardware = claim.demand[sessions] > 0;
  CapacityReport report{.route = hardware ? DecodeRoute::hardware : DecodeRoute::software,
                        .at_limit = fit(0),
                        .with_headroom = fit(headroom),
                        .headroom = headroom};
  for (const Resource resource : all_resources) {
    if (limit[resource] <= 0 && corrected.demand[resource] <= 0) continue;
    report.resources.push_back({resource, used[resource], limit[resource], next[resource],
                                correction.basis[resource], resource == sessions && sessions_at_least});
  }
  report.basis = correction.basis[report.at_limit.bottleneck];

  const Room all = room_for(empty, corrected, 0);
  if (sessions_at_least && all.taken[sessions] > limit[sessions]) {
    const std::string seen =
        limit[sessions] > 0 ? fmt::format(" It allows at least {:.0f}.", limit[sessions]) : "";
    report.notes.push_back(
        fmt::format("The driver's limit on hardware decoders is not known yet, and may be lower than the "
                    "{:.0f} that these cameras would take.{}",
                    all.taken[sessions], seen));
  }
  if (all.shared > 0 && claim.shared) {
    report.notes.push_back(fmt::format("From {} decoders on, {:.0f} such cameras share each further one.",
                                       watermark, 1 / (*claim.shared)[sessions]));
  }
  if (all.spilled > 0) {
    report.notes.push_back(fmt::format(
        "The driver allows {} hardware decoders, so {} of these cameras would be decoded in software.",
        limit[sessions], all.spilled));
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

SessionLimit learn_session_limit(SessionLimit known, int open, bool refused) {
  // Other processes take and free decoders too, so the latest evidence holds.
  if (refused || open > known.sessions) return {open, refused};
  return known;
}

}  // namespace ocelli

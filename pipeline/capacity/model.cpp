#include "pipeline/capacity/model.h"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

namespace ocelli {
namespace {

constexpr Resource sessions = Resource::decoder_sessions;

Amounts use_of(const Correction& correction, const Amounts& demand) {
  Amounts used = demand * correction.scale;
  used += correction.fixed;
  for (double& amount : used.values) amount = std::max(0.0, amount);
  return used;
}

}  // namespace

CapacityReport CapacityModel::report(const Amounts& committed, const Claim& claim) const {
  Claim corrected{claim.demand * correction.scale};
  if (claim.spill) corrected.spill = *claim.spill * correction.scale;
  Amounts binding = limit;
  for (const Resource resource : all_resources) {
    if (limit[resource] <= 0 && resource != sessions)
      binding[resource] = std::numeric_limits<double>::infinity();
  }
  if (sessions_at_least) binding[sessions] = std::numeric_limits<double>::infinity();
  const Budget empty{binding, use_of(correction, {})};
  const Budget now{binding, use_of(correction, committed)};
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
    report.resources.push_back({resource, now.used[resource], limit[resource], corrected.demand[resource],
                                correction.basis[resource], resource == sessions && sessions_at_least});
  }
  report.basis = correction.basis[report.at_limit.bottleneck];

  if (hardware && sessions_at_least && report.at_limit.total > limit[sessions]) {
    report.notes.push_back(fmt::format(
        "The driver allows at least {} hardware decoders. Its limit has not been reached yet, and may "
        "be lower than the {} cameras given here.",
        limit[sessions], report.at_limit.total));
  }
  if (const int spilled = room_for(empty, corrected, 0).spilled; spilled > 0) {
    report.notes.push_back(fmt::format(
        "The driver allows {} hardware decoders, so {} of these cameras would be decoded in software.",
        limit[sessions], spilled));
  }
  return report;
}

SessionLimit learn_session_limit(SessionLimit known, int open, bool refused) {
  // Other processes take and free decoders too, so the latest evidence holds.
  if (refused || open > known.sessions) return {open, refused};
  return known;
}

}  // namespace ocelli

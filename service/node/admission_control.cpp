#include "service/node/admission_control.h"

#include <algorithm>
#include <utility>

namespace ocelli {
namespace {

void sort_by_priority(AdmissionControl::Cameras& cameras) {
  std::ranges::stable_sort(cameras, {}, [](const PlacementState* camera) {
    return std::pair(-camera->priority, camera->arrival);
  });
}

constexpr Resource throughput = Resource::decoder_throughput;
constexpr Resource sessions = Resource::decoder_sessions;

const CameraCost& cost_where_held(const PlacementState& camera) {
  return camera.costs.at(camera.held.value().device).value();
}

// The least important first.
AdmissionControl::Cameras running_on(int device, AdmissionControl::Cameras cameras) {
  std::erase_if(cameras, [&](const PlacementState* camera) {
    return camera->device() != device || !camera->costs.at(device);
  });
  sort_by_priority(cameras);
  std::ranges::reverse(cameras);
  return cameras;
}

// How much more of the resource a camera on probation takes than it would have, on its present route.
double growth(const PlacementState& camera, Resource resource) {
  if (!camera.admitted_at || camera.forced || !camera.running) return 0;
  const Reservation& now = camera.held.value().reservation;
  return std::max(0.0, now.amounts[resource] - camera.admitted_at->amounts_on(now.route)[resource]);
}

// As if it had no place yet.
PlacementState newcomer(PlacementState camera) {
  camera.running = false;
  return camera;
}

}  // namespace

AdmissionControl::AdmissionControl(int devices, const AdmissionOptions& options)
    : options_(options), pools_(devices, ResourcePool({}, devices > 1)), draining_(devices) {}

bool AdmissionControl::overdrawn(int device) const {
  return std::ranges::any_of(all_resources,
                             [&](Resource resource) { return pools_.at(device).unbooked(resource) < 0; });
}

Offer AdmissionControl::offer(const PlacementState& camera, Draining draining) const {
  std::vector<PlacementOption> options;
  for (int device = 0; device < std::ssize(pools_); ++device) {
    const bool closed = draining_[device] && draining == Draining::avoided && device != camera.device();
    if (const auto& cost = camera.costs.at(device); cost && !closed) options.push_back({device, &*cost});
  }
  const auto [best, shortfall] = place(pools_, options,
                                       {.known = camera.known,
                                        .enforce = options_.enforce,
                                        .held = camera.held,
                                        .running = camera.running,
                                        .keeps_route = camera.keeps_route});
  return {shortfall && !camera.forced ? std::nullopt : best, shortfall};
}

void AdmissionControl::hold(PlacementState& camera, const std::optional<Placement>& placement) {
  if (camera.held) release(pools_, *camera.held);
  camera.held = placement;
  if (camera.held) reserve(pools_, *camera.held);
}

void AdmissionControl::assign(PlacementState& camera, const std::optional<Placement>& placement) {
  if (!placement || placement->device != camera.device()) camera.keeps_route = false;
  if (placement && (!camera.running || camera.admitted_at))
    camera.admitted_at = camera.costs.at(placement->device);
  hold(camera, placement);
  camera.running = placement.has_value();
  camera.room_since.reset();
}

void AdmissionControl::promise(const PlacementState& camera, Placement placement) {
  for (const Resource resource : all_resources) {
    if (!camera.running || (camera.held->device != placement.device && !of_host(resource))) continue;
    double& amount = placement.reservation.amounts[resource];
    amount = std::max(0.0, amount - camera.held->reservation.amounts[resource]);
  }
  placement.reservation.to_software.reset();
  placement.reservation.spare_sessions = 0;
  reserve(pools_, promised_.emplace(placement));
}

void AdmissionControl::withdraw() {
  if (const auto promised = std::exchange(promised_, std::nullopt)) release(pools_, *promised);
}

void AdmissionControl::set_route(PlacementState& camera, DecodeRoute route) {
  Placement placement = camera.held.value();
  placement.known = camera.known;
  if (const auto& cost = camera.costs.at(placement.device))
    placement.reservation = pools_.at(placement.device).on(*cost, route);
  hold(camera, placement);
}

void AdmissionControl::reprice(PlacementState& camera) {
  if (camera.held) set_route(camera, camera.held->reservation.route);
}

void AdmissionControl::choose_decoder(PlacementState& camera) {
  const Placement held = camera.held.value();
  if (held.reservation.spare_sessions <= 0) return;
  release(pools_, held);
  const DecodeRoute route = pools_.at(held.device).hardware_route(cost_where_held(camera));
  reserve(pools_, held);
  set_route(camera, route);
}

Offer AdmissionControl::after_refusal(const PlacementState& camera) const {
  const int device = camera.held.value().device;
  PlacementState trial = newcomer(camera);
  const Offer anywhere = offer(trial);
  const bool elsewhere = anywhere.placement && !anywhere.shortfall && anywhere.placement->device != device &&
                         in_hardware(anywhere.placement->reservation.route);
  if (elsewhere || !camera.costs.at(device)) return anywhere;
  const CameraCost& cost = cost_where_held(camera);
  trial.costs.assign(pools_.size(), std::nullopt);
  trial.costs[device] = CameraCost{.software = cost.software};
  Offer here = offer(trial, Draining::allowed);
  if (!here.placement) return anywhere;
  here.placement->reservation = cost.on(DecodeRoute::software);
  return here;
}

void AdmissionControl::share_decoders(int device, const Cameras& cameras) {
  // Those that have no decoder yet need none replaced.
  for (const bool has_decoder : {false, true}) {
    for (PlacementState* const camera : cameras) {
      if (pools_[device].unbooked(sessions) >= 0) return;
      if (camera->keeps_route == has_decoder && camera->held.value().reservation.spare_sessions > 0)
        set_route(*camera, DecodeRoute::shared);
    }
  }
}

void AdmissionControl::spill(int device, Cameras cameras) {
  const ResourcePool& pool = pools_[device];
  if (pool.unbooked(throughput) >= 0) return;
  std::erase_if(cameras,
                [](const PlacementState* camera) { return !camera->held.value().reservation.to_software; });
  std::ranges::stable_sort(cameras, {}, [](const PlacementState* camera) {
    return spill_grade(camera->held.value().reservation);
  });
  for (PlacementState* const camera : cameras) {
    if (pool.unbooked(throughput) >= 0) return;
    const Amounts& change = camera->held.value().reservation.to_software.value();
    const auto fits = [&](Resource resource) {
      return change[resource] <= std::max(0.0, pool.unbooked(resource));
    };
    if (std::ranges::all_of(all_resources, fits)) set_route(*camera, DecodeRoute::software);
  }
}

void AdmissionControl::unspill(int device, const Cameras& cameras) {
  // Opening a decoder holds up every stream for a moment.
  constexpr int most_at_once = 4;
  // Of the throughput, so that a cost that wavers does not move a camera to and fro.
  constexpr double margin = 0.03;
  const ResourcePool& pool = pools_[device];
  std::vector<std::pair<int, PlacementState*>> spilled;
  for (PlacementState* const camera : cameras) {
    if (!camera->held.value().reservation.spilled) continue;
    const Reservation back = pool.on(cost_where_held(*camera), DecodeRoute::hardware);
    spilled.emplace_back(back.to_software ? spill_grade(back) : 0, camera);
  }
  std::ranges::stable_sort(spilled, {}, &std::pair<int, PlacementState*>::first);
  // The dearest in software first, and of those the most important.
  int moved = 0;
  for (auto each = spilled.rbegin(); each != spilled.rend() && moved < most_at_once; ++each) {
    PlacementState& camera = *each->second;
    const CameraCost& cost = cost_where_held(camera);
    const DecodeRoute route = pool.hardware_route(cost);
    Amounts change = cost.amounts_on(route);
    change -= camera.held.value().reservation.amounts;
    if (pool.unbooked(Resource::host_cpu) >= 0) change[throughput] += margin;
    const auto fits = [&](Resource resource) {
      return change[resource] <= std::max(0.0, pool.unbooked(resource));
    };
    if (!std::ranges::all_of(all_resources, fits)) continue;
    set_route(camera, route);
    ++moved;
  }
}

void AdmissionControl::reroute(const Cameras& cameras) {
  for (int device = 0; device < std::ssize(pools_); ++device) {
    const Cameras own = running_on(device, cameras);
    spill(device, own);
    share_decoders(device, own);
    unspill(device, own);
  }
}

std::vector<std::pair<PlacementState*, Offer>> AdmissionControl::readmit_outgrown(Cameras cameras) {
  std::vector<std::pair<PlacementState*, Offer>> offers;
  std::erase_if(cameras, [&](const PlacementState* camera) {
    return !options_.enforce || !camera->running || !camera->admitted_at;
  });
  sort_by_priority(cameras);
  std::ranges::reverse(cameras);
  for (int device = 0; device < std::ssize(pools_); ++device) {
    const ResourcePool& pool = pools_[device];
    for (const Resource resource : all_resources) {
      const auto grown = [&](const PlacementState* camera) {
        return of_host(resource) || camera->device() == device ? growth(*camera, resource) : 0;
      };
      // A limit that has fallen is not held against them, and nor is the noise of a measurement.
      const double overdraft =
          pool.used(resource) - pool.limits().total[resource] * (1 - pool.limits().headroom);
      const double tolerated = pool.limits().total[resource] * std::max(pool.limits().headroom / 3, 0.02);
      if (overdraft <= tolerated) continue;
      double all_growth = 0;
      for (const PlacementState* camera : cameras) all_growth += grown(camera);
      if (all_growth <= tolerated) continue;
      const double target = pool.used(resource) - std::min(overdraft, all_growth);
      for (PlacementState* const camera : cameras) {
        if (pool.used(resource) <= target) break;
        if (grown(camera) <= 0) continue;
        const Offer next = offer(newcomer(*camera));
        assign(*camera, next.placement);
        offers.emplace_back(camera, next);
      }
    }
  }
  return offers;
}

AdmissionControl::Cameras AdmissionControl::advance(Cameras cameras, Instant now) {
  std::erase_if(cameras, [](const PlacementState* camera) { return camera->running; });
  sort_by_priority(cameras);
  for (PlacementState* const camera : cameras) hold(*camera, std::nullopt);
  Cameras started;
  for (PlacementState* const camera : cameras) {
    hold(*camera, offer(*camera).placement);
    camera->room_since = camera->held ? std::optional(camera->room_since.value_or(now)) : std::nullopt;
    camera->running = camera->room_since && now - *camera->room_since >= options_.settle;
    if (!camera->running) continue;
    camera->admitted_at = cost_where_held(*camera);
    started.push_back(camera);
  }
  return started;
}

AdmissionControl::Cameras AdmissionControl::evacuate(Cameras cameras) {
  std::erase_if(cameras, [&](const PlacementState* camera) {
    return !camera->running || !draining(*camera->device());
  });
  sort_by_priority(cameras);
  Cameras moved;
  for (PlacementState* const camera : cameras) {
    PlacementState elsewhere = *camera;
    elsewhere.costs.at(*camera->device()).reset();
    // It has a place, so there is no need to overload another device.
    elsewhere.forced = false;
    const auto placement = offer(elsewhere).placement;
    if (!placement) continue;
    assign(*camera, placement);
    moved.push_back(camera);
  }
  return moved;
}

}  // namespace ocelli

#include "service/node/admission_control.h"

#include <algorithm>
#include <tuple>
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
constexpr Resource network = Resource::network;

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

// Whether a camera on probation takes far more of the resource than it was thought to, on its present route.
bool has_grown(const PlacementState& camera, Resource resource) {
  const Reservation& now = camera.held.value().reservation;
  return now.amounts[resource] > 1.5 * camera.probation.value().cost.amounts_on(now.route)[resource];
}

bool has_room(const ResourcePool& pool, const Amounts& change) {
  return std::ranges::all_of(all_resources, [&](Resource resource) {
    return change[resource] <= std::max(0.0, pool.unbooked(resource));
  });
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
  return std::ranges::any_of(all_resources, [&](Resource resource) {
    return resource != network && pools_.at(device).unbooked(resource) < 0;
  });
}

Offer AdmissionControl::offer(const PlacementState& camera, Draining draining) const {
  std::vector<std::optional<CameraCost>> costs = camera.costs;
  std::vector<PlacementOption> options;
  for (int device = 0; device < std::ssize(pools_); ++device) {
    const bool closed = draining_[device] && draining == Draining::avoided && device != camera.device();
    std::optional<CameraCost>& cost = costs.at(device);
    if (!cost || closed) continue;
    cost->for_each_route([&](Amounts& amounts) { amounts[network] -= camera.proven_bits; });
    options.push_back({device, &*cost});
  }
  auto [best, shortfall] = place(pools_, options,
                                 {.known = camera.known,
                                  .enforce = options_.enforce,
                                  .held = camera.held,
                                  .running = camera.running,
                                  .keeps_route = camera.keeps_route});
  if (best) best->reservation.amounts[network] += camera.proven_bits;
  return {shortfall && !camera.forced ? std::nullopt : best, shortfall};
}

void AdmissionControl::hold(PlacementState& camera, const std::optional<Placement>& placement) {
  if (camera.held) release(pools_, *camera.held);
  camera.held = placement;
  if (camera.held) reserve(pools_, *camera.held);
}

// `before` is what the device had available earlier in the same probation.
void AdmissionControl::begin_probation(PlacementState& camera, const Amounts& before) const {
  const int device = camera.held.value().device;
  Probation terms{camera.costs.at(device).value_or(CameraCost{})};
  for (const Resource resource : all_resources)
    terms.available[resource] = std::max(before[resource], pools_.at(device).limits().available(resource));
  camera.probation = terms;
}

void AdmissionControl::assign(PlacementState& camera, const std::optional<Placement>& placement) {
  const bool starts = !camera.running;
  const bool stays = placement && placement->device == camera.device();
  if (!stays) camera.keeps_route = false;
  hold(camera, placement);
  camera.running = placement.has_value();
  if (camera.running && (starts || camera.probation))
    begin_probation(camera, stays ? camera.probation.value().available : Amounts{});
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
  const Offer anywhere = offer(newcomer(camera));
  const bool elsewhere = anywhere.placement && !anywhere.shortfall && anywhere.placement->device != device &&
                         in_hardware(anywhere.placement->reservation.route);
  if (elsewhere || !camera.costs.at(device)) return anywhere;
  // It is in software already, and so comes before those that the pool would move there.
  const Placement here{device, cost_where_held(camera).on(DecodeRoute::software), camera.known};
  Amounts change = here.reservation.amounts;
  change -= camera.held->reservation.amounts;
  return camera.forced || !options_.enforce || has_room(pools_[device], change) ? Offer{here} : anywhere;
}

void AdmissionControl::share_decoders(int device, const Cameras& cameras) {
  const ResourcePool& pool = pools_[device];
  // Those that have no decoder yet need none replaced.
  for (const bool has_decoder : {false, true}) {
    for (PlacementState* const camera : cameras) {
      if (camera->keeps_route != has_decoder || camera->held.value().reservation.spare_sessions <= 0)
        continue;
      if (pool.unbooked(sessions) < 0 || pool.shares_throughout(cost_where_held(*camera)))
        set_route(*camera, DecodeRoute::shared);
    }
  }
}

void AdmissionControl::spill(int device, Resource lacking, Cameras cameras) {
  const ResourcePool& pool = pools_[device];
  if (pool.unbooked(lacking) >= 0) return;
  const auto grade = [&](const PlacementState* camera) {
    return spill_grade(camera->held.value().reservation, lacking);
  };
  std::erase_if(cameras, [&](const PlacementState* camera) { return !grade(camera); });
  std::ranges::stable_sort(cameras, {}, grade);
  for (PlacementState* const camera : cameras) {
    if (pool.unbooked(lacking) >= 0) return;
    const Amounts& change = camera->held.value().reservation.to_software.value();
    if (has_room(pool, change)) set_route(*camera, DecodeRoute::software);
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
    spilled.emplace_back(spill_grade(back, throughput).value_or(0), camera);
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
    if (!has_room(pool, change)) continue;
    set_route(camera, route);
    ++moved;
  }
}

void AdmissionControl::reroute(const Cameras& cameras) {
  for (int device = 0; device < std::ssize(pools_); ++device) {
    const Cameras own = running_on(device, cameras);
    spill(device, throughput, own);
    share_decoders(device, own);
    spill(device, sessions, own);
    unspill(device, own);
  }
}

void AdmissionControl::readmit(int device, Resource resource, const Cameras& all,
                               std::vector<std::pair<PlacementState*, Offer>>& offers) {
  const ResourcePool& pool = pools_[device];
  const ResourceLimits& limits = pool.limits();
  // For the noise of a measurement.
  const double tolerated = limits.total[resource] * std::max(limits.headroom / 2, 0.02);
  if (pool.unbooked(resource) >= -tolerated) return;

  // Forced cameras, room that is kept for others, and a limit that has fallen since are not held against one
  // that was admitted.
  double excused = promised_ ? promised_->reservation.amounts[resource] : 0;
  Cameras cameras = all;
  std::erase_if(cameras, [&](const PlacementState* camera) {
    if (!camera->held || (!of_host(resource) && camera->held->device != device)) return true;
    const Reservation& has = camera->held->reservation;
    const bool apart = camera->forced || !camera->running || (resource == network && camera->proven_bits > 0);
    if (apart) excused += has.amounts[resource];
    // One in software holds the cores on which another could make way.
    const bool takes = has.amounts[resource] > 0 || (resource == throughput && has.spilled);
    return apart || !camera->probation || !takes;
  });
  const auto overdraft = [&](const PlacementState* camera) {
    return pool.settled().reserved[resource] - excused -
           std::max(limits.available(resource), camera->probation.value().available[resource]);
  };
  if (std::ranges::none_of(cameras,
                           [&](const PlacementState* camera) { return overdraft(camera) > tolerated; }))
    return;

  std::ranges::stable_sort(cameras, {}, [&](const PlacementState* camera) {
    // One that went on in software frees as many cores as dozens in hardware.
    const bool frees_most = resource == Resource::host_cpu && camera->held.value().reservation.spilled;
    return std::tuple(camera->priority, !has_grown(*camera, resource), !frees_most, -camera->arrival);
  });
  for (PlacementState* const camera : cameras) {
    if (overdraft(camera) <= 0) continue;
    const Offer next = offer(newcomer(*camera));
    assign(*camera, next.placement);
    offers.emplace_back(camera, next);
    // Its place in hardware is worth far more cores than it took itself.
    if (resource == Resource::host_cpu && !next.placement) unspill(device, running_on(device, all));
  }
}

std::vector<std::pair<PlacementState*, Offer>> AdmissionControl::readmit_outgrown(const Cameras& cameras) {
  std::vector<std::pair<PlacementState*, Offer>> offers;
  if (!options_.enforce) return offers;
  for (int device = 0; device < std::ssize(pools_); ++device) {
    for (const Resource resource : all_resources) readmit(device, resource, cameras, offers);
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
    begin_probation(*camera);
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

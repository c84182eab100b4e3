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

}  // namespace

AdmissionControl::AdmissionControl(int devices, const AdmissionOptions& options)
    : options_(options), pools_(devices, ResourcePool({}, devices > 1)), draining_(devices) {}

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
                                        .open = camera.open});
  return {shortfall && !camera.forced ? std::nullopt : best, shortfall};
}

void AdmissionControl::hold(PlacementState& camera, const std::optional<Placement>& placement) {
  if (camera.held) release(pools_, *camera.held);
  camera.held = placement;
  if (camera.held) reserve(pools_, *camera.held);
}

void AdmissionControl::assign(PlacementState& camera, const std::optional<Placement>& placement) {
  if (!placement || placement->device != camera.device()) camera.open = DecodeRoute::none;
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
  reserve(pools_, promised_.emplace(placement));
}

void AdmissionControl::withdraw() {
  if (const auto promised = std::exchange(promised_, std::nullopt)) release(pools_, *promised);
}

void AdmissionControl::reprice(PlacementState& camera) {
  if (!camera.held) return;
  Placement placement = *camera.held;
  placement.known = camera.known;
  if (const auto& cost = camera.costs.at(placement.device)) {
    placement.reservation =
        cost->on(camera.open != DecodeRoute::none ? camera.open : placement.reservation.route);
  }
  hold(camera, placement);
}

std::optional<Offer> AdmissionControl::after_refusal(PlacementState& camera) {
  if (!camera.running || camera.held->reservation.spilled || camera.open != DecodeRoute::software)
    return std::nullopt;
  const int device = camera.held->device;
  if (const auto& cost = camera.costs.at(device); !cost || !cost->may_spill()) return std::nullopt;
  camera.open = DecodeRoute::none;
  reprice(camera);  // a rise in the cost of what it has is not held against it
  const Offer next = offer(camera);
  camera.open = DecodeRoute::software;
  if (next.placement && next.placement->device == device) return std::nullopt;
  return next;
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
    if (camera->running) started.push_back(camera);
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

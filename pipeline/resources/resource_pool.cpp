#include "pipeline/resources/resource_pool.h"

#include <algorithm>
#include <cmath>

namespace ocelli {
namespace {

constexpr Resource sessions = Resource::decoder_sessions;
constexpr double max_cameras = 1e6;  // keeps a count an int, whatever the costs
constexpr double rounding = 1e-9;    // so that ten tenths fit into one
constexpr double load_steps = 20;

struct Scarcest {
  Resource resource = Resource::host_cpu;
  double cameras = max_cameras;  // that it suffices for; negative where it is overdrawn already
};

Scarcest scarcest(const Amounts& left, const Amounts& each_camera) {
  Scarcest least;
  for (const Resource resource : all_resources) {
    if (each_camera[resource] <= 0) continue;
    const double cameras = left[resource] / each_camera[resource];
    if (cameras < least.cameras) least = {resource, cameras};
  }
  least.cameras += rounding;
  return least;
}

}  // namespace

void ResourcePool::count(const Reservation& reservation, bool known, int sign) {
  reserved_ += reservation.amounts * sign;
  discounts_ += reservation.discount * sign;
  cameras_ += sign;
  if (!known) unknown_cameras_ += sign;
}

void ResourcePool::count_neighbour(const Amounts& change) {
  reserved_ += host_part(change);
  neighbours_cores_ += change[Resource::host_cpu];
}

DecodeRoute ResourcePool::next_route_of(const CameraCost& cost) const {
  if (!cost.hardware) return cost.route_for(DecodeRoute::software);
  return next_route({used(sessions), limits_.total[sessions], limits_.watermark},
                    cost.shared ? (*cost.shared)[sessions] : 1, cost.may_spill());
}

Amounts ResourcePool::left_for(const CameraCost& cost) const {
  Amounts left;
  for (const Resource resource : all_resources) {
    left[resource] = limits_.available(resource) - reserved_[resource];
  }
  // Cameras move to software only once the driver refuses them, so no session is left free.
  if (cost.may_spill()) left[sessions] = limits_.total[sessions] - used(sessions);
  return left;
}

std::optional<Shortfall> ResourcePool::shortfall(const CameraCost& cost, DecodeRoute route,
                                                 const Amounts& kept) const {
  Amounts left = left_for(cost);
  for (const Resource resource : all_resources) {
    if (kept[resource] > 0) left[resource] = std::max(left[resource], kept[resource]);
  }
  const Amounts need = cost.amounts_on(route);
  const auto [resource, cameras] = scarcest(left, need);
  if (cameras >= 1) return std::nullopt;
  return Shortfall{.resource = resource, .need = need[resource], .remaining = std::max(0.0, left[resource])};
}

// Fills a copy, one route after the other, as next() would camera by camera.
Room ResourcePool::room_for(const CameraCost& cost) const {
  ResourcePool filling = *this;
  Room room;
  const auto take = [&](DecodeRoute route, double most) {
    const Amounts each = cost.amounts_on(route);
    const Scarcest limit = scarcest(filling.left_for(cost), each);
    const int cameras = static_cast<int>(std::clamp(limit.cameras, 0.0, most));
    filling.reserved_ += each * cameras;
    room.taken += each * cameras;
    room.cameras += cameras;
    room.bottleneck = limit.resource;
    return cameras;
  };
  const auto below_watermark = [&] {
    return std::max(0.0, std::ceil(limits_.watermark - filling.used(sessions) - rounding));
  };
  const bool may_share = cost.shared && limits_.watermark > 0;
  take(DecodeRoute::none, may_share ? below_watermark() : max_cameras);
  if (may_share && below_watermark() <= 0) room.shared = take(DecodeRoute::shared, max_cameras);
  if (filling.next(cost).spilled) {
    const Resource before = room.bottleneck;
    room.spilled = take(DecodeRoute::software, max_cameras);
    if (room.spilled == 0) room.bottleneck = before;
  }
  return room;
}

PoolLoad ResourcePool::load_with(const Reservation& more, int more_cameras) const {
  PoolLoad load{.cameras = cameras_ + more_cameras};
  double fullest = 0;
  for (const Resource resource : all_resources) {
    const double available = limits_.available(resource);
    if (available <= 0) continue;
    const double taken =
        reserved_[resource] + discounts_[resource] + more.amounts[resource] + more.discount[resource];
    const double share = taken / available;
    fullest = std::max(fullest, share);
    if (!shares_host_ || !of_host(resource)) load.own = std::max(load.own, share);
    if (resource == Resource::host_cpu) load.host_cpu = (taken - neighbours_cores_) / available;
  }
  load.step = std::floor(fullest * load_steps);
  return load;
}

}  // namespace ocelli

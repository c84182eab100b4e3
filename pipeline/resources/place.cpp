#include "pipeline/resources/place.h"

#include <cmath>
#include <tuple>

namespace ocelli {
namespace {

constexpr double fine_grid = 0x1p30;  // steps in one core, session, descriptor or whole GPU

// Sums of amounts on this grid are exact in a double.
Reservation on_grid(Reservation reservation) {
  for (const Resource resource : all_resources) {
    const std::string_view unit = unit_of(resource);
    const double grid = unit.starts_with("bytes") || unit.starts_with("bits") ? 1 : fine_grid;
    reservation.amounts[resource] = std::floor(reservation.amounts[resource] * grid) / grid;
  }
  return reservation;
}

// Returns what the placement had of this pool's limits.
Amounts release_from(ResourcePool& pool, int device, const Placement& placement) {
  const Reservation taken = on_grid(placement.reservation);
  if (device == placement.device) {
    pool.release(taken, placement.known);
    return placement.reservation.amounts;
  }
  if (!pool.shares_host()) return {};
  pool.count_neighbour(taken.amounts * -1);
  return host_part(placement.reservation.amounts);
}

struct Candidate {
  Placement placement;
  std::optional<Shortfall> shortfall;
  bool moves = false;
  int unknown = 0;  // the device's other cameras whose stream is unknown, if this is one too
  PoolLoad load;

  // The least is the best.
  auto rank() const {
    return std::tuple(shortfall.has_value(), moves, placement.reservation.spilled, unknown, load,
                      placement.device);
  }
};

// `pool` is without the camera, which has `returned` of it.
Candidate candidate_on(const ResourcePool& pool, const Amounts& returned, const PlacementOption& option,
                       const PlacementRequest& request) {
  const bool stays = request.running && request.held.value().device == option.device;
  const CameraCost& cost = *option.cost;
  const auto lack_on = [&](DecodeRoute route) {
    return request.enforce ? pool.shortfall(cost, route, request.running ? returned : Amounts{})
                           : std::nullopt;
  };
  Reservation reservation = pool.next(cost);
  if (stays && request.keeps_route && request.held->reservation.route != DecodeRoute::none) {
    const Reservation same = pool.on(cost, request.held->reservation.route);
    if (!lack_on(same.route) || lack_on(reservation.route)) reservation = same;
  }
  Candidate candidate{.placement = {option.device, reservation, request.known},
                      .moves = request.running && !stays,
                      .unknown = request.known ? 0 : pool.unknown_cameras(),
                      .load = pool.load_with(reservation)};
  candidate.shortfall = lack_on(reservation.route);
  if (candidate.shortfall) candidate.shortfall->device = option.device;
  return candidate;
}

Candidate candidate_on(const ResourcePool& pool, const PlacementOption& option,
                       const PlacementRequest& request) {
  if (!request.held) return candidate_on(pool, {}, option, request);
  ResourcePool without = pool;
  const Amounts returned = release_from(without, option.device, *request.held);
  return candidate_on(without, returned, option, request);
}

double covered(const Shortfall& shortfall) {
  return shortfall.remaining / shortfall.need;
}

}  // namespace

void reserve(std::span<ResourcePool> pools, const Placement& placement) {
  const Reservation taken = on_grid(placement.reservation);
  for (int device = 0; device < std::ssize(pools); ++device) {
    if (device == placement.device) {
      pools[device].reserve(taken, placement.known);
    } else if (pools[device].shares_host()) {
      pools[device].count_neighbour(taken.amounts);
    }
  }
}

void release(std::span<ResourcePool> pools, const Placement& placement) {
  for (int device = 0; device < std::ssize(pools); ++device) release_from(pools[device], device, placement);
}

PlacementResult place(std::span<const ResourcePool> pools, std::span<const PlacementOption> options,
                      const PlacementRequest& request) {
  std::optional<Candidate> best;
  std::optional<Shortfall> closest;
  for (const PlacementOption& option : options) {
    const Candidate each = candidate_on(pools[option.device], option, request);
    if (!best || each.rank() < best->rank()) best = each;
    if (each.shortfall && (!closest || covered(*each.shortfall) > covered(*closest)))
      closest = each.shortfall;
  }
  if (!best) return {};
  return {best->placement, best->shortfall ? closest : std::nullopt};
}

}  // namespace ocelli

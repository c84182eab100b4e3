#include "pipeline/resources/resource_pool.h"

#include <algorithm>
#include <cmath>

#include "pipeline/resources/costs.h"

namespace ocelli {
namespace {

constexpr Resource sessions = Resource::decoder_sessions;
constexpr Resource throughput = Resource::decoder_throughput;
constexpr Resource cores = Resource::host_cpu;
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

bool covers(const Amounts& left, const Amounts& need, Resource resource) {
  return need[resource] * (1 - rounding) <= left[resource] || need[resource] <= 0;
}

}  // namespace

std::optional<int> spill_grade(const Reservation& reservation, Resource freed) {
  constexpr double step = 1.15;
  if (!reservation.to_software || (*reservation.to_software)[freed] >= 0) return std::nullopt;
  const Amounts& change = *reservation.to_software;
  return static_cast<int>(
      std::floor(std::log(std::clamp(change[cores] / -change[freed], 1e-6, 1e9)) / std::log(step)));
}

void ResourcePool::count(const Reservation& reservation, bool known, int cameras) {
  reserved_ += reservation.amounts * cameras;
  discounts_ += reservation.discount * cameras;
  cameras_ += cameras;
  if (!known) unknown_cameras_ += cameras;
  const int shared = reservation.route == DecodeRoute::shared ? cameras : 0;
  shared_cameras_ += shared;
  if (reservation.route == DecodeRoute::hardware) private_cameras_ += cameras;
  if (reservation.route == DecodeRoute::software) software_cameras_ += cameras;
  if (reservation.spare_sessions > 0) {
    sparing_cameras_ += cameras;
    spare_sessions_ = sparing_cameras_ > 0 ? spare_sessions_ + reservation.spare_sessions * cameras : 0;
  }
  if (!reservation.to_software) return;
  const Grades grades{spill_grade(reservation, throughput), spill_grade(reservation, sessions)};
  auto group = std::ranges::lower_bound(movable_, grades, std::less{}, &Movable::grades);
  if (group == movable_.end() || group->grades != grades) group = movable_.insert(group, {grades});
  group->cameras += cameras;
  group->shared += shared;
  group->to_software += *reservation.to_software * cameras;
  if (group->cameras <= 0) movable_.erase(group);
}

void ResourcePool::count_neighbour(const Amounts& change) {
  reserved_ += host_part(change);
  neighbours_cores_ += change[Resource::host_cpu];
}

// Whether a decoder for each such camera would run out before their throughput does.
bool ResourcePool::needs_sharing(const CameraCost& cost) const {
  if (!cost.shared || limits_.watermark <= 0) return false;
  const double decoders =
      std::isfinite(limits_.total[sessions]) ? limits_.total[sessions] : assumed_decoder_limit;
  return (*cost.shared)[throughput] * decoders < limits_.total[throughput];
}

double ResourcePool::watermark() const {
  return std::min<double>(limits_.watermark, std::ceil(limits_.total[sessions] / 2));
}

bool ResourcePool::shares_throughout(const CameraCost& cost) const {
  if (!needs_sharing(cost) || private_cameras_ + shared_cameras_ <= watermark()) return false;
  const Amounts each = cost.amounts_on(DecodeRoute::shared);
  const double cameras = limits_.available(throughput) / each[throughput];
  return watermark() + (cameras - watermark()) * each[sessions] > limits_.total[sessions];
}

// Cameras that have not connected yet count too, so that a large site shares from its first, and starts
// sooner.
double ResourcePool::private_decoders_left(const CameraCost& cost) const {
  if (!needs_sharing(cost)) return max_cameras;
  return std::min(watermark() - (private_cameras_ + shared_cameras_ + unknown_cameras_),
                  std::floor(unbooked(sessions) + rounding));
}

DecodeRoute ResourcePool::hardware_route(const CameraCost& cost) const {
  return private_decoders_left(cost) >= 1 ? DecodeRoute::hardware : DecodeRoute::shared;
}

Reservation ResourcePool::on(const CameraCost& cost, DecodeRoute route) const {
  Reservation reservation = cost.on(route);
  if (reservation.route == DecodeRoute::hardware && needs_sharing(cost)) {
    reservation.spare_sessions =
        reservation.amounts[sessions] - cost.amounts_on(DecodeRoute::shared)[sessions];
  }
  if (in_hardware(reservation.route) && cost.software) {
    Amounts& change = reservation.to_software.emplace(*cost.software);
    change -= reservation.amounts;
    change[sessions] += reservation.spare_sessions;  // which are counted as free already
  }
  return reservation;
}

ResourcePool::Spill ResourcePool::spill(Amounts left) const {
  Spill moved;
  // Each group, and how many of it are still in hardware.
  std::vector<std::pair<const Movable*, int>> groups;
  groups.reserve(movable_.size());
  for (const Movable& group : movable_) groups.emplace_back(&group, group.cameras);
  for (std::size_t i = 0; i < decoder_resources.size(); ++i) {
    const Resource lacking = decoder_resources.at(i);
    if (left[lacking] >= 0) continue;
    std::ranges::sort(groups, std::less{},
                      [&](const auto& each) { return std::pair(each.first->grades.at(i), each.first); });
    for (auto& [group, remaining] : groups) {
      if (!group->grades.at(i)) continue;
      const Amounts each = group->to_software * (1.0 / group->cameras);
      const double wanted = std::ceil(left[lacking] / each[lacking] - 1e3 * rounding);
      if (wanted <= 0) break;
      const int cameras = static_cast<int>(
          std::clamp(scarcest(left, each).cameras, 0.0, std::min<double>(wanted, remaining)));
      if (cameras == 0) continue;
      remaining -= cameras;
      left -= each * cameras;
      moved.change += each * cameras;
      moved.cameras += cameras;
      moved.shared += static_cast<double>(group->shared) * cameras / group->cameras;
      moved.grades.at(i) = group->grades.at(i);
    }
  }
  return moved;
}

Amounts ResourcePool::left_for(const Amounts& need, Spill* moved) const {
  Amounts left;
  for (const Resource resource : all_resources) left[resource] = unbooked(resource);
  left[sessions] += spare_sessions_;
  if (movable_.empty() || (left[throughput] >= need[throughput] && left[sessions] >= need[sessions]))
    return left;
  // Without a need for the decoders, it comes after those that must leave them.
  Amounts beside = left;
  if (need[throughput] > 0 || need[sessions] > 0) beside -= need;
  const Spill made = spill(beside);
  if (moved != nullptr) *moved = made;
  return left -= made.change;
}

SettledPool ResourcePool::settled() const {
  Spill moved;
  left_for({}, &moved);
  SettledPool pool{reserved_, shared_cameras_ - moved.shared, software_cameras_ + moved.cameras};
  pool.reserved += moved.change;
  const double spared = std::min(pool.reserved[sessions] - limits_.available(sessions), spare_sessions_);
  if (spared > 0) {
    pool.reserved[sessions] -= spared;
    pool.shared += sparing_cameras_ * spared / spare_sessions_;
  }
  return pool;
}

DecodeRoute ResourcePool::next_route_of(const CameraCost& cost) const {
  if (!cost.hardware) return cost.route_for(DecodeRoute::software);
  const DecodeRoute hardware = hardware_route(cost);
  if (!cost.software) return hardware;
  const Amounts need = cost.amounts_on(hardware);
  const Amounts left = left_for({});
  if (covers(left, need, throughput) && covers(left, need, sessions)) return hardware;

  Spill moved;
  const bool displaces = scarcest(left_for(need, &moved), need).cameras >= 1;
  if (scarcest(left, *cost.software).cameras < 1)
    return displaces ? hardware : overflow_route(cost, hardware);
  if (!displaces) return DecodeRoute::software;
  const Reservation own = on(cost, hardware);
  for (std::size_t i = 0; i < decoder_resources.size(); ++i) {
    const Resource lacking = decoder_resources.at(i);
    const std::optional<int> theirs = moved.grades.at(i);
    // Running cameras are not moved for a gain that may be noise.
    if (!covers(left, need, lacking) && theirs && *theirs + 1 >= spill_grade(own, lacking))
      return DecodeRoute::software;
  }
  return hardware;
}

// For a camera that fits nowhere, and may be run all the same. It takes from the larger headroom, but never
// the last of the cores, which every camera needs.
DecodeRoute ResourcePool::overflow_route(const CameraCost& cost, DecodeRoute hardware) const {
  const Amounts reserved = settled().reserved;
  const auto share = [&](Resource resource, DecodeRoute route) {
    return (limits_.fixed[resource] + reserved[resource] + cost.amounts_on(route)[resource]) /
           limits_.total[resource];
  };
  if (share(sessions, hardware) > 1 + rounding) return DecodeRoute::software;
  const double of_cores = share(cores, DecodeRoute::software);
  return of_cores <= 1 && of_cores < share(throughput, hardware) ? DecodeRoute::software : hardware;
}

std::optional<Shortfall> ResourcePool::shortfall(const CameraCost& cost, DecodeRoute route,
                                                 const Amounts& kept) const {
  const Amounts need = cost.amounts_on(route);
  Amounts left = left_for(need);
  for (const Resource resource : all_resources) {
    if (kept[resource] > 0) left[resource] = std::max(left[resource], kept[resource]);
  }
  const auto [resource, cameras] = scarcest(left, need);
  if (cameras < 1)
    return Shortfall{
        .resource = resource, .need = need[resource], .remaining = std::max(0.0, left[resource])};
  if (movable_.empty() || (unbooked(throughput) >= need[throughput] && unbooked(sessions) >= need[sessions]))
    return std::nullopt;

  // Once it is among them, other cameras may be the ones that make way, and those may free less.
  ResourcePool with = *this;
  with.reserve(on(cost, route));
  const Amounts after = with.left_for({});
  for (const Resource each : decoder_resources) {
    if (need[each] > kept[each] && after[each] < -1e3 * rounding)
      return Shortfall{
          .resource = each, .need = need[each], .remaining = std::max(0.0, need[each] + after[each])};
  }
  return std::nullopt;
}

// Fills a copy as next() would camera by camera, but takes at once all those that get the same route.
Room ResourcePool::room_for(const CameraCost& cost) const {
  ResourcePool filling = *this;
  Room room;
  while (room.cameras < max_cameras && filling.fits(cost)) {
    const Reservation next = filling.next(cost);
    double alike = std::min(scarcest(filling.left_for({}), next.amounts).cameras, max_cameras - room.cameras);
    if (next.route == DecodeRoute::hardware) alike = std::min(alike, filling.private_decoders_left(cost));
    const int cameras = static_cast<int>(std::max(alike, 1.0));
    filling.count(next, true, cameras);
    room.cameras += cameras;
  }
  const SettledPool before = settled();
  const SettledPool after = filling.settled();
  room.taken = after.reserved;
  room.taken -= before.reserved;
  room.shared = std::clamp(static_cast<int>(std::lround(after.shared - before.shared)), 0, room.cameras);
  room.spilled = cost.hardware ? std::clamp(after.software - before.software, 0, room.cameras) : 0;

  // Once cameras go on in software, it is the host that stops them.
  const Amounts more = cost.amounts_on(cost.hardware ? filling.hardware_route(cost) : DecodeRoute::software);
  const Amounts left = filling.left_for({});
  const bool decoders_out = !covers(left, more, throughput) || !covers(left, more, sessions);
  const bool spills = cost.software && decoders_out && after.software > 0;
  room.bottleneck = scarcest(left, spills ? *cost.software : more).resource;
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

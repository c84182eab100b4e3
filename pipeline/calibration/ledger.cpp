#include "pipeline/calibration/ledger.h"

#include <algorithm>
#include <cmath>
#include <tuple>

namespace ocelli {
namespace {

constexpr Resource sessions = Resource::decoder_sessions;
constexpr double rounding = 1e-9;     // so that ten tenths fit into one
constexpr double load_steps = 20;     // loads within one step count as equal, so that noise decides nothing
constexpr double fine_grid = 0x1p30;  // steps in one core, session, descriptor or whole GPU

// Sums of amounts on this grid are exact in a double, so a removal returns just what was taken.
Amounts on_grid(Amounts amounts) {
  for (const Resource resource : all_resources) {
    const double grid = unit_of(resource).starts_with("bytes") ? 1 : fine_grid;
    amounts[resource] = std::floor(amounts[resource] * grid) / grid;
  }
  return amounts;
}

Booking booking_of(const Claim& claim, int device, Decoding decoding) {
  if (decoding == Decoding::shared && claim.shared) return {device, decoding, on_grid(*claim.shared)};
  if (decoding == Decoding::spilled && claim.spill) return {device, decoding, on_grid(*claim.spill)};
  return {device, Decoding::usual, on_grid(claim.demand)};
}

Decoding next_decoding(const Budget& budget, const Claim& claim) {
  const Way way = next_way(budget, claim);
  if (way.demand == claim.demand) return Decoding::usual;
  return way.route == DecodeRoute::software ? Decoding::spilled : Decoding::shared;
}

double covered(const Shortfall& shortfall) {
  return shortfall.remaining / shortfall.need;
}

// `budget` leaves out `held`, which the camera has already and may keep.
std::optional<Shortfall> shortfall_of(const Booking& booking, const Budget& budget, const Amounts& held) {
  std::optional<Shortfall> worst;
  for (const Resource resource : all_resources) {
    const Shortfall each{booking.device, resource, booking.demand[resource],
                         std::max(held[resource], budget.limit[resource] - budget.used[resource])};
    if (each.need > each.remaining + rounding && (!worst || covered(each) < covered(*worst))) worst = each;
  }
  return worst;
}

}  // namespace

struct Ledger::Candidate {
  Booking booking;
  std::optional<Shortfall> shortfall;
  bool moves = false;
  int unknown = 0;      // the device's other cameras whose cost is not known yet, if this is one too
  double load = 0;      // of the fullest resource, in steps
  double own_load = 0;  // of the fullest that is not the host's
  double host_cpu = 0;  // that the device's cameras take
  int cameras = 0;

  // The least is the best.
  auto rank() const {
    return std::tuple(shortfall.has_value(), moves, booking.decoding == Decoding::spilled, unknown, load,
                      own_load, host_cpu, cameras);
  }
};

Ledger::Ledger(const std::vector<int>& hardware, const LedgerOptions& options) : options_(options) {
  for (const int each : hardware) devices_.push_back({.hardware = each});
}

Amounts Ledger::committed(int device) const {
  Amounts sum;
  for (int other = 0; other < std::ssize(devices_); ++other) {
    sum += part_on(device, Booking{.device = other, .demand = devices_[other].booked});
  }
  return sum;
}

// What a booking, on whichever device, takes of the limits of this one.
Amounts Ledger::part_on(int device, const std::optional<Booking>& booking) const {
  Amounts part;
  if (!booking) return part;
  const bool same = devices_.at(booking->device).hardware == devices_.at(device).hardware;
  for (const Resource resource : all_resources) {
    if (same || of_host(resource)) part[resource] = booking->demand[resource];
  }
  return part;
}

Ledger::Candidate Ledger::candidate(const Applicant& applicant, int device, const Entry* before) const {
  const Account& account = devices_.at(device);
  const Claim& claim = applicant.claims.at(device).value();
  Budget budget = account.allowance.with(committed(device));
  budget.limit = budget.limit * (1 - account.allowance.headroom);
  // A camera that the driver refuses moves to software, so no session need be left free for it.
  if (claim.spill) budget.limit[sessions] = account.allowance.limit[sessions];

  const bool running = before != nullptr && !before->waiting;
  const bool stays = running && before->booking->device == device;
  const Amounts returned = before != nullptr ? part_on(device, before->booking) : Amounts{};
  budget.used += returned * -1;
  const Amounts held = running ? returned : Amounts{};

  const bool settled = stays && applicant.open;
  Candidate result{
      .booking = booking_of(claim, device, settled ? *applicant.open : next_decoding(budget, claim)),
      .moves = running && !stays,
      .unknown = applicant.known ? 0 : account.unknown,
      .host_cpu = account.booked[Resource::host_cpu],
      .cameras = account.cameras};
  if (options_.enforce) result.shortfall = shortfall_of(result.booking, budget, held);
  for (const Resource resource : all_resources) {
    if (budget.limit[resource] <= 0) continue;
    const double load = (budget.used[resource] + result.booking.demand[resource]) / budget.limit[resource];
    result.load = std::max(result.load, std::floor(load * load_steps));
    if (!of_host(resource)) result.own_load = std::max(result.own_load, load);
  }
  return result;
}

Offer Ledger::offer(const Applicant& applicant) const {
  const auto found = entries_.find(applicant.id);
  const Entry* const before = found != entries_.end() ? &found->second : nullptr;
  const int present = before != nullptr && !before->waiting ? before->booking->device : -1;
  std::optional<Candidate> best;
  Offer offer;
  for (int device = 0; device < std::ssize(devices_); ++device) {
    if (!applicant.claims.at(device) || (draining(device) && device != present)) continue;
    const Candidate each = candidate(applicant, device, before);
    if (!best || each.rank() < best->rank()) best = each;
    if (each.shortfall && (!offer.shortfall || covered(*each.shortfall) > covered(*offer.shortfall))) {
      offer.shortfall = each.shortfall;
    }
  }
  if (best && !best->shortfall) return {best->booking, std::nullopt};
  if (best && applicant.forced) return {best->booking, best->shortfall};
  return offer;
}

void Ledger::post(const Entry& entry, int sign) {
  if (!entry.booking) return;
  Account& account = devices_.at(entry.booking->device);
  account.booked += entry.booking->demand * sign;
  account.cameras += sign;
  if (!entry.applicant.known) account.unknown += sign;
}

void Ledger::rebook(Entry& entry, const std::optional<Booking>& booking) {
  post(entry, -1);
  entry.booking = booking;
  post(entry, 1);
}

void Ledger::book(const Applicant& applicant, const Booking& booking) {
  remove(applicant.id);
  post(entries_[applicant.id] = {applicant, booking}, 1);
}

void Ledger::queue(const Applicant& applicant) {
  remove(applicant.id);
  entries_[applicant.id] = {.applicant = applicant, .waiting = true};
}

void Ledger::remove(const std::string& id) {
  if (const auto entry = entries_.extract(id)) post(entry.mapped(), -1);
}

void Ledger::reprice(const Applicant& applicant) {
  Entry& entry = entries_.at(applicant.id);
  post(entry, -1);
  entry.applicant = applicant;
  if (entry.booking) {
    const Booking was = *entry.booking;
    if (const auto& claim = applicant.claims.at(was.device)) {
      entry.booking = booking_of(*claim, was.device, applicant.open.value_or(was.decoding));
    }
  }
  post(entry, 1);
}

std::optional<Offer> Ledger::after_refusal(Applicant applicant) {
  const auto was = booking(applicant.id);
  if (!was || was->decoding == Decoding::spilled || applicant.open != Decoding::spilled) return std::nullopt;
  if (const auto& claim = applicant.claims.at(was->device); !claim || !claim->spill) return std::nullopt;
  applicant.open.reset();
  reprice(applicant);  // a rise in the cost of what it has is not held against it
  const Offer next = offer(applicant);
  if (next.booking && next.booking->device == was->device) return std::nullopt;
  return next;
}

void Ledger::sort_by_priority(std::vector<Entry*>& entries) {
  std::ranges::stable_sort(entries, {}, [](const Entry* entry) {
    return std::pair(-entry->applicant.priority, entry->applicant.arrival);
  });
}

std::vector<std::string> Ledger::advance(Instant now) {
  std::vector<Entry*> waiting;
  for (auto& [id, entry] : entries_) {
    if (!entry.waiting) continue;
    rebook(entry, std::nullopt);
    waiting.push_back(&entry);
  }
  sort_by_priority(waiting);
  std::vector<std::string> started;
  for (Entry* const entry : waiting) {
    rebook(*entry, offer(entry->applicant).booking);
    entry->room_since = entry->booking ? std::optional(entry->room_since.value_or(now)) : std::nullopt;
    if (!entry->room_since || now - *entry->room_since < options_.settle) continue;
    entry->waiting = false;
    started.push_back(entry->applicant.id);
  }
  return started;
}

std::vector<std::string> Ledger::evacuate() {
  std::vector<Entry*> leaving;
  for (auto& [id, entry] : entries_) {
    if (!entry.waiting && draining(entry.booking->device)) leaving.push_back(&entry);
  }
  sort_by_priority(leaving);
  std::vector<std::string> moved;
  for (Entry* const entry : leaving) {
    Applicant elsewhere = entry->applicant;
    elsewhere.claims.at(entry->booking->device).reset();
    // It has a place, so there is no need to overload another device.
    elsewhere.forced = false;
    const auto booking = offer(elsewhere).booking;
    if (!booking) continue;
    rebook(*entry, booking);
    moved.push_back(elsewhere.id);
  }
  return moved;
}

std::optional<Booking> Ledger::booking(const std::string& id) const {
  const auto found = entries_.find(id);
  return found == entries_.end() || found->second.waiting ? std::nullopt : found->second.booking;
}

}  // namespace ocelli

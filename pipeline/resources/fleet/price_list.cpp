#include "pipeline/resources/fleet/price_list.h"

#include <algorithm>
#include <utility>

namespace ocelli {
namespace {

constexpr std::size_t max_slots =
    32;  // a larger table misses the processor's cache, which costs more than pricing

// Pricing::claim() would throw otherwise, which is too slow for every class on every worker.
bool decodes(const Pricing& pricing, const Workload& workload) {
  return pricing.prefers_hardware(workload) ||
         (workload.decoder != DecoderChoice::hardware &&
          costs_of(pricing.calibration.software, workload.stream.codec));
}

}  // namespace

PriceList::PriceList(Machine machine) : machine_(std::move(machine)) {
  const Allowance& given = machine_.allowance;
  for (const Resource resource : all_resources) {
    available_[resource] =
        std::max(0.0, given.limit[resource] * (1 - given.headroom) - given.fixed[resource]);
  }
}

const std::optional<Claim>& PriceList::claim(const CameraClass& camera) {
  const std::size_t index = camera.id % max_slots;
  if (index >= slots_.size()) slots_.resize(index + 1);
  Slot& slot = slots_[index];
  if (slot.id != camera.id) slot = {camera.id, price(camera)};
  return slot.claim;
}

Amounts PriceList::discount(const CameraClass& camera) {
  if (!camera.guessed) return {};
  Amounts whole = machine_.claim(camera.workload).demand;
  return whole += claim(camera).value().demand * -1;
}

std::optional<Claim> PriceList::price(const CameraClass& camera) const {
  if (!decodes(machine_.pricing, camera.workload)) return std::nullopt;
  Claim claim = machine_.claim(camera.workload);
  if (!camera.guessed) return claim;
  const auto cap = [&](Amounts& demand) {
    for (const Resource resource : all_resources) {
      // A decoder is taken whole, whatever the stream.
      if (resource == Resource::decoder_sessions || available_[resource] <= 0) continue;
      demand[resource] = std::min(demand[resource], available_[resource] / guesses_per_worker);
    }
  };
  cap(claim.demand);
  if (claim.spill) cap(*claim.spill);
  if (claim.shared) cap(*claim.shared);
  return claim;
}

}  // namespace ocelli

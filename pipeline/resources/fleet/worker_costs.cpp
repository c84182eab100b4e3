#include "pipeline/resources/fleet/worker_costs.h"

#include <algorithm>

namespace ocelli {
namespace {

// A larger table misses the processor's cache, which takes longer than working a cost out again.
constexpr std::size_t max_slots = 32;

}  // namespace

const CameraCost* WorkerCosts::of(const CameraClass& camera) {
  const std::size_t index = camera.id % max_slots;
  if (index >= slots_.size()) slots_.resize(index + 1);
  Slot& slot = slots_[index];
  if (slot.id != camera.id) {
    slot = {camera.id, model_.costs(camera.workload)};
    if (slot.cost && camera.guessed) cap_guess(*slot.cost);
  }
  return slot.cost ? &*slot.cost : nullptr;
}

// What is taken off stays in the pool's load, so that guesses too are spread by capacity.
void WorkerCosts::cap_guess(CameraCost& cost) const {
  cost.discount = cost.amounts_on(DecodeRoute::none);
  cost.for_each_route([&](Amounts& amounts) {
    for (const Resource resource : all_resources) {
      const double available = limits_.available(resource);
      // A decoder is taken whole, whatever the stream.
      if (resource == Resource::decoder_sessions || available <= 0) continue;
      amounts[resource] = std::min(amounts[resource], available / guesses_per_worker);
    }
  });
  cost.discount -= cost.amounts_on(DecodeRoute::none);
}

}  // namespace ocelli

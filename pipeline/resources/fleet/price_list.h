#pragma once

#include <optional>
#include <vector>

#include "pipeline/resources/fleet/camera_class.h"
#include "pipeline/resources/machine.h"

namespace ocelli {

// What cameras take of one worker, remembered for the classes of one CameraClasses. One thread at a time.
class PriceList {
 public:
  // A guess never takes more than one part in so many of a worker, or one that is too small for the assumed
  // stream would never find out what its cameras send. The worker parks a camera that turns out too large.
  static constexpr int guesses_per_worker = 16;

  explicit PriceList(Machine machine);

  const Allowance& allowance() const { return machine_.allowance; }
  // What the cameras may take together, with the headroom left free.
  const Amounts& available() const { return available_; }
  // Empty if the worker has no decoder for it. Good until the next call.
  const std::optional<Claim>& claim(const CameraClass& camera);
  // What the limit on guesses has taken off the demand of a camera that it decodes.
  Amounts discount(const CameraClass& camera);

 private:
  struct Slot {
    std::uint64_t id = 0;
    std::optional<Claim> claim;
  };

  std::optional<Claim> price(const CameraClass& camera) const;

  Machine machine_;
  Amounts available_;
  std::vector<Slot> slots_;  // by the class's id, modulo a bound
};

}  // namespace ocelli

#pragma once

#include <optional>

#include "pipeline/resources/fleet/members.h"
#include "pipeline/resources/no_room.h"

namespace ocelli {

bool matches(const NodeLabels& selector, const NodeLabels& labels);

// What is booked on one worker, which must outlive it. One thread at a time, for all accounts of that worker.
class WorkerAccount {
 public:
  // The least is the emptiest. Shares are of what the worker has for cameras. Guesses count in full,
  // so that they too are spread by capacity.
  struct Load {
    double fullest = 0;
    double host_cpu = 0;  // tells workers apart that have all run out of decoders
    int cameras = 0;

    auto operator<=>(const Load&) const = default;
  };

  explicit WorkerAccount(const FleetWorker& worker);

  const FleetWorker& worker() const { return *worker_; }
  bool decodes(const CameraClass& camera) const;
  // With the headroom left free. It does not look at the selector.
  bool fits(const CameraClass& camera) const;
  // These two are for a camera that it decodes.
  Shortfall shortfall(const CameraClass& camera) const;
  Load load_with(const CameraClass& camera) const;
  Load load() const { return load_of({}, 0); }

  // Whether or not it fits. Returns what it takes.
  Amounts book(const CameraClass& camera);
  // For fits() and shortfall(); the load may stay higher.
  void release(const Amounts& taken);

 private:
  const Claim& claim(const CameraClass& camera) const { return worker_->prices->claim(camera).value(); }
  Load load_of(const Amounts& more, int more_cameras) const;

  const FleetWorker* worker_;
  Budget budget_;
  Amounts discounts_;
  int cameras_ = 0;
};

}  // namespace ocelli

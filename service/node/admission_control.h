#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "pipeline/resources/place.h"
#include "vision/time.h"

namespace ocelli {

struct AdmissionOptions {
  bool enforce = true;  // without it, every camera fits
  Seconds settle{3};    // for how long room must last before a waiting camera starts
};

// What one camera needs, and what it has been given. Devices are counted from 0.
struct PlacementState {
  std::string id;
  int priority = 0;
  std::int64_t arrival = 0;  // among equal priorities, the earliest goes first
  bool forced = false;       // is given a place even where there is no room
  bool known = true;         // false while its stream is unknown, and its costs therefore empty
  // One for each device: nothing where it cannot run, or is pinned elsewhere.
  std::vector<std::optional<CameraCost>> costs;
  // Of the decoder that it has open, which it keeps for as long as it stays on its device.
  DecodeRoute open = DecodeRoute::none;

  // Only AdmissionControl changes these.
  std::optional<Placement> held;
  bool running = false;  // otherwise it waits, and `held` is room that is kept for it
  std::optional<Instant> room_since;

  std::optional<int> device() const { return running ? std::optional(held->device) : std::nullopt; }
};

// With neither, every device that could run the camera is draining.
struct Offer {
  std::optional<Placement> placement;
  std::optional<Shortfall> shortfall;  // on the device that comes closest; with a placement, it was forced
};

// The rules by which cameras get room in the devices' resource pools, or wait for it. It never takes a
// running camera's place away. It keeps no camera, reads no clock and starts nothing. One thread at a time.
class AdmissionControl {
 public:
  using Cameras = std::vector<PlacementState*>;
  enum class Draining { avoided, allowed };

  AdmissionControl(int devices, const AdmissionOptions& options);

  void set_limits(int device, const ResourceLimits& limits) { pools_.at(device).set_limits(limits); }
  void set_draining(int device, bool draining) { draining_.at(device) = draining; }
  bool draining(int device) const { return draining_.at(device); }
  // Of the device and of the whole host, with the room that is kept for waiting cameras.
  const Amounts& reserved(int device) const { return pools_.at(device).reserved(); }

  // Where the camera would go. One that runs stays if it can, and may always keep what it has.
  Offer offer(const PlacementState& camera, Draining draining = Draining::avoided) const;
  // In place of whatever it had. Without a placement it waits, and holds nothing.
  void assign(PlacementState& camera, const std::optional<Placement>& placement);
  // Keeps others from the room that assign() would add to the camera's, until withdraw(). One at a time.
  void promise(const PlacementState& camera, Placement placement);
  void withdraw();

  // Takes in what a camera turns out to cost, whether or not that fits. It stays where it is.
  void reprice(PlacementState& camera);
  // For a camera that was admitted in hardware, before the limit on decoders was known, and has been refused
  // one: the other device that it must move to, or why it must wait. Empty for any other, and if it may stay.
  std::optional<Offer> after_refusal(PlacementState& camera);

  // These two take every camera, go by priority, and return those that have a new place to run.
  // Keeps room for waiting cameras, and lets those run for which it has lasted.
  Cameras advance(Cameras cameras, Instant now);
  // Moves the cameras of draining devices elsewhere, as far as there is room.
  Cameras evacuate(Cameras cameras);

 private:
  void hold(PlacementState& camera, const std::optional<Placement>& placement);

  AdmissionOptions options_;
  std::vector<ResourcePool> pools_;
  std::vector<bool> draining_;
  std::optional<Placement> promised_;
};

}  // namespace ocelli

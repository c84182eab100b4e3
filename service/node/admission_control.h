#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "pipeline/resources/place.h"
#include "vision/time.h"

namespace ocelli {

struct AdmissionOptions {
  bool enforce = true;  // without it, every camera fits
  Seconds settle{3};    // for how long room must last before a waiting camera starts
};

// The terms on which a camera was lately admitted.
struct Probation {
  CameraCost cost;
  Amounts available;  // of its device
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
  bool keeps_route = false;  // it has a decoder, or is about to, which is replaced only for a reason
  double proven_bits = 0;    // of what it costs the network, the part that it gets even without room
  // AdmissionControl sets it when the camera starts, and whenever it is placed again with one. Its keeper
  // ends it.
  std::optional<Probation> probation;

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

// The rules by which cameras get room in the devices' resource pools, or wait for it. It takes a running
// camera's place away only while that is on probation. It keeps no camera, reads no clock and starts nothing.
// One thread at a time.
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
  // Whether cameras have taken any of a resource's headroom. The network's slows no frame, and is left out.
  bool overdrawn(int device) const;

  // Where the camera would go. One that runs stays if it can, and may always keep what it has.
  Offer offer(const PlacementState& camera, Draining draining = Draining::avoided) const;
  // In place of whatever it had. Without a placement it waits, and holds nothing.
  void assign(PlacementState& camera, const std::optional<Placement>& placement);
  // Keeps others from the room that assign() would add to the camera's, until withdraw(). One at a time.
  void promise(const PlacementState& camera, Placement placement);
  void withdraw();

  // Takes in what a camera turns out to cost, whether or not that fits. It stays where it is.
  void reprice(PlacementState& camera);
  // For a running camera that is about to get its first decoder: it shares one if the cameras that have come
  // since its admission make that necessary.
  void choose_decoder(PlacementState& camera);
  // For a camera that was admitted in hardware and has been refused a decoder: hardware on another device,
  // software where it is, whatever else fits, or why it must wait.
  Offer after_refusal(const PlacementState& camera) const;

  // Takes every camera, and changes running ones' routes: as the pools have counted on where decoders are
  // short, and back to hardware where there is room again.
  void reroute(const Cameras& cameras);
  // Where cameras have turned out so much dearer that a resource's headroom is at risk, admits those on
  // probation again, the least important first. Each that is returned has been assigned its offer.
  std::vector<std::pair<PlacementState*, Offer>> readmit_outgrown(const Cameras& cameras);

  // These two take every camera, go by priority, and return those that have a new place to run.
  // Keeps room for waiting cameras, and lets those run for which it has lasted.
  Cameras advance(Cameras cameras, Instant now);
  // Moves the cameras of draining devices elsewhere, as far as there is room.
  Cameras evacuate(Cameras cameras);

 private:
  void hold(PlacementState& camera, const std::optional<Placement>& placement);
  void begin_probation(PlacementState& camera, const Amounts& before = {}) const;
  void set_route(PlacementState& camera, DecodeRoute route);
  // These take the cameras that run on the device, the least important first.
  void share_decoders(int device, const Cameras& cameras);
  void spill(int device, Resource lacking, Cameras cameras);
  void unspill(int device, const Cameras& cameras);
  void readmit(int device, Resource resource, const Cameras& all,
               std::vector<std::pair<PlacementState*, Offer>>& offers);

  AdmissionOptions options_;
  std::vector<ResourcePool> pools_;
  std::vector<bool> draining_;
  std::optional<Placement> promised_;
};

}  // namespace ocelli

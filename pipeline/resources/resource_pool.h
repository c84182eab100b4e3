#pragma once

#include <compare>
#include <optional>
#include <vector>

#include "pipeline/resources/reservation.h"

namespace ocelli {

inline constexpr double max_headroom = 0.9;

// What a device has to give. For a resource that is of_host(), `total` and `fixed` are the whole process's.
struct ResourceLimits {
  Amounts total;        // infinite where no limit is known, and for a resource that the device lacks
  Amounts fixed;        // in use with no camera running
  double headroom = 0;  // the share of every total that stays free
  int watermark = 0;    // cameras in hardware from which streams may share decoders; 0 while sharing is off

  ResourceLimits with_headroom(double share) const { return {total, fixed, share, watermark}; }
  // What cameras may take together.
  double available(Resource resource) const { return total[resource] * (1 - headroom) - fixed[resource]; }
};

// The resource that a camera would overdraw most. Amounts are in unit_of(resource).
struct Shortfall {
  int device = 0;
  Resource resource = Resource::host_cpu;
  double need = 0;
  double remaining = 0;  // with the headroom left free; never negative
};

// How many more cameras of one kind fit.
struct Room {
  int cameras = 0;
  int spilled = 0;                           // of them
  Resource bottleneck = Resource::host_cpu;  // what one more would overdraw
  int shared = 0;                            // of them
  Amounts taken;                             // by them all
};

// How full a pool is, in shares of what it has available. The least is the emptiest.
struct PoolLoad {
  // Of the fullest resource, in twentieths. Each device of a host has its own estimate of that host's load,
  // and the noise between them must decide nothing.
  double step = 0;
  double own = 0;       // of the fullest that no other device draws on
  double host_cpu = 0;  // that its own cameras take; it tells pools apart that have all run out of decoders
  int cameras = 0;

  auto operator<=>(const PoolLoad&) const = default;
};

// A pool once its cameras have given up what its decoders lack.
struct SettledPool {
  Amounts reserved;
  double shared = 0;  // cameras on shared decoders
  int software = 0;   // cameras in software
};

// The resources that a camera frees by moving to software, in the order in which cameras make way for them.
inline constexpr std::array decoder_resources = {Resource::decoder_throughput, Resource::decoder_sessions};

// How dear it is to move a camera to software: the cores that it takes for each unit of the resource that it
// frees, in steps of 15%. Empty if it frees none, or cannot move.
std::optional<int> spill_grade(const Reservation& reservation, Resource freed);

// The limits of one device and its host, and the sum of what cameras have reserved of them. Every answer to
// "does it fit?" comes from here.
//
// The hardware decoders may be booked past their limits, as far as cameras can make way: those with a decoder
// of their own by sharing one, and those that are cheapest in software by moving there. The pool counts them
// as moved. Whoever runs the cameras must then move them.
class ResourcePool {
 public:
  // `shares_host` is for one of several devices in a process.
  explicit ResourcePool(const ResourceLimits& limits = {}, bool shares_host = false)
      : limits_(limits), shares_host_(shares_host) {}

  const ResourceLimits& limits() const { return limits_; }
  void set_limits(const ResourceLimits& limits) { limits_ = limits; }
  bool shares_host() const { return shares_host_; }

  // With what the host's other devices have reserved of the host.
  const Amounts& reserved() const { return reserved_; }
  SettledPool settled() const;
  double used(Resource resource) const { return limits_.fixed[resource] + settled().reserved[resource]; }
  // With the headroom left free, and before any camera makes way. Negative where it is overdrawn.
  double unbooked(Resource resource) const { return limits_.available(resource) - reserved_[resource]; }
  int cameras() const { return cameras_; }
  int unknown_cameras() const { return unknown_cameras_; }

  // Whether or not it fits. A camera is `known` once its stream is.
  void reserve(const Reservation& reservation, bool known = true) { count(reservation, known, 1); }
  void release(const Reservation& reservation, bool known = true) { count(reservation, known, -1); }
  // Takes in a change, up or down, in what another device of the host has reserved.
  void count_neighbour(const Amounts& change);

  // As CameraCost::on(), with what the camera could give up later.
  Reservation on(const CameraCost& cost, DecodeRoute route) const;
  // Whether a camera in hardware would share its decoder.
  DecodeRoute hardware_route(const CameraCost& cost) const;
  // Whether such cameras should all share by now, even those that came before the watermark: the pool is past
  // it, and their decoders would be missed. They are moved early, as that is slow while newcomers connect.
  bool shares_throughout(const CameraCost& cost) const;
  // On the best route for the next camera, whether or not that fits.
  Reservation next(const CameraCost& cost) const { return on(cost, next_route_of(cost)); }
  bool fits(const CameraCost& cost) const { return !shortfall(cost, next_route_of(cost)); }
  // Empty if the camera fits on this route. It may always take as much as `kept`. `device` is left at 0.
  std::optional<Shortfall> shortfall(const CameraCost& cost, DecodeRoute route,
                                     const Amounts& kept = {}) const;
  Room room_for(const CameraCost& cost) const;

  PoolLoad load() const { return load_with({}, 0); }
  PoolLoad load_with(const Reservation& more, int more_cameras = 1) const;

 private:
  using Grades = std::array<std::optional<int>, decoder_resources.size()>;
  // The cameras in hardware that have the same spill_grade() for each of decoder_resources.
  struct Movable {
    Grades grades;
    int cameras = 0;
    int shared = 0;
    Amounts to_software;
  };
  struct Spill {
    Amounts change;
    int cameras = 0;
    double shared = 0;  // of them
    Grades grades;      // of the dearest that was moved for each resource
  };

  void count(const Reservation& reservation, bool known, int cameras);
  bool needs_sharing(const CameraCost& cost) const;
  double watermark() const;
  double private_decoders_left(const CameraCost& cost) const;
  // Moves the cheapest cameras until `left` has no lack of decoders, or no room for another.
  Spill spill(Amounts left) const;
  // What is left for a camera that needs so much, once others have made way for it.
  Amounts left_for(const Amounts& need, Spill* moved = nullptr) const;
  DecodeRoute next_route_of(const CameraCost& cost) const;
  DecodeRoute overflow_route(const CameraCost& cost, DecodeRoute hardware) const;

  ResourceLimits limits_;
  bool shares_host_;
  Amounts reserved_;
  Amounts discounts_;
  double neighbours_cores_ = 0;  // of `reserved_`
  int cameras_ = 0;
  int unknown_cameras_ = 0;
  int private_cameras_ = 0;
  int shared_cameras_ = 0;
  int software_cameras_ = 0;
  int sparing_cameras_ = 0;  // of the private ones, those with spare sessions
  double spare_sessions_ = 0;
  std::vector<Movable> movable_;  // in order of their grades
};

}  // namespace ocelli

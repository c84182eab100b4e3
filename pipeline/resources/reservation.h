#pragma once

#include <optional>

#include "pipeline/resources/resource.h"
#include "vision/decoder_caps.h"

namespace ocelli {

// What one camera takes of one device and its host.
struct Reservation {
  DecodeRoute route = DecodeRoute::none;
  bool spilled = false;  // in software, though the hardware could decode it
  Amounts amounts;
  Amounts discount;  // as in CameraCost
  // What it could give up of the hardware decoders while it runs. Only a ResourcePool fills these in.
  std::optional<Amounts> to_software;  // the change in `amounts`
  double spare_sessions = 0;           // by moving to a shared decoder
};

// What a camera would take on each route that is open to it. With none, its stream is not known yet, and it
// reserves nothing.
struct CameraCost {
  std::optional<Amounts> hardware;
  std::optional<Amounts> shared;  // only beside `hardware`
  std::optional<Amounts> software;
  // What a guess at its stream is let off. It counts in a pool's load, and not against its limits.
  Amounts discount;

  // Whether it moves to software once the hardware decoders are used up.
  bool may_spill() const { return hardware && software; }

  // Each of these takes the preferred route for `none`, and for a route that is not open to the camera.
  DecodeRoute route_for(DecodeRoute wanted) const {
    if (wanted == DecodeRoute::shared && shared) return wanted;
    if (hardware && (wanted != DecodeRoute::software || !software)) return DecodeRoute::hardware;
    return software ? DecodeRoute::software : DecodeRoute::none;
  }
  Amounts amounts_on(DecodeRoute wanted) const {
    const DecodeRoute route = route_for(wanted);
    if (route == DecodeRoute::shared) return *shared;
    return route == DecodeRoute::hardware ? *hardware : software.value_or(Amounts{});
  }
  Reservation on(DecodeRoute wanted) const {
    const DecodeRoute route = route_for(wanted);
    return {route, route == DecodeRoute::software && may_spill(), amounts_on(route), discount};
  }

  // Calls `change` with the amounts of each route that is open.
  template <typename Change>
  void for_each_route(Change change) {
    for (std::optional<Amounts>* const amounts : {&hardware, &shared, &software}) {
      if (*amounts) change(**amounts);
    }
  }
};

}  // namespace ocelli

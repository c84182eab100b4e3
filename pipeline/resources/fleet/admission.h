#pragma once

#include <string>

#include "pipeline/resources/fleet/plan.h"

namespace ocelli {

// One camera, new or changed, that asks for a worker now.
struct Admission {
  std::string id;
  const CameraClass* kind = nullptr;
  Share present;           // what it holds in the plan; it stays there if it can
  int only = no_worker;    // if set, no other will do
  int not_on = no_worker;  // the one that it is to leave
  bool forced = false;
};

// The worker for it, beside all that the plan holds. Throws resource_exhausted, which is NoRoom where only
// room is lacking.
int admit(const FleetPlan& plan, const Admission& camera);

}  // namespace ocelli

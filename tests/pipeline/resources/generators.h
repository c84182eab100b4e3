#pragma once

#include <rapidcheck.h>

#include "pipeline/resources/resource.h"

namespace ocelli::testing {

// Inside a property: a number from `low` to `high`, anywhere in that range from the first case on.
inline double any_between(double low, double high) {
  return low + (high - low) * *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(0, 1001)) / 1000;
}

inline Amounts any_amounts(double low, double high) {
  Amounts amounts;
  for (double& amount : amounts.values) amount = any_between(low, high);
  return amounts;
}

// A camera's: one session, some host CPU, and perhaps nothing of any other resource.
inline Amounts any_demand() {
  Amounts demand = any_amounts(0.1, 5);
  for (const Resource resource : all_resources) {
    if (resource != Resource::host_cpu && *rc::gen::arbitrary<bool>()) demand[resource] = 0;
  }
  demand[Resource::decoder_sessions] = 1;
  return demand;
}

}  // namespace ocelli::testing

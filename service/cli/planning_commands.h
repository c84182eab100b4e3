#pragma once

#include "service/cli/command.h"

namespace ocelli::cli {

// `ocelli capacity measure` and `plan`, each in a file of its own.
void add_measure(const Command& capacity);
void add_plan(const Command& capacity);

inline void add_planning_commands(const Command& capacity) {
  add_measure(capacity);
  add_plan(capacity);
}

}  // namespace ocelli::cli

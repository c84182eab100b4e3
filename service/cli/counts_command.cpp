#include "service/cli/command.h"

namespace ocelli::cli {

void add_counts(const Command&) {}

}  // namespace ocelli::cli

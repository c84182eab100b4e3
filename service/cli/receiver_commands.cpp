#include "service/cli/command.h"

namespace ocelli::cli {

void add_receivers(const Command&) {}

}  // namespace ocelli::cli

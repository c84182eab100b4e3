#include "service/cli/command.h"

namespace ocelli::cli {

void add_arming(const Command&) {}

}  // namespace ocelli::cli

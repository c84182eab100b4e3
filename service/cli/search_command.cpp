#include "service/cli/command.h"

namespace ocelli::cli {

void add_search(const Command&) {}

}  // namespace ocelli::cli

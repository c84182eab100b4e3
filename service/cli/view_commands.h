#pragma once

#include <string>

#include "service/cli/commands.h"

namespace ocelli::cli {

void accept_view(const std::string& id, const Client& client);
void show_activity(const std::string& id, const Client& client);

}  // namespace ocelli::cli

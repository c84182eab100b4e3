#pragma once

#include <string>
#include <vector>

#include "service/cli/commands.h"

// `ocelli discover`, as the commands of service/cli/commands.h.
namespace ocelli::cli {

struct DiscoverFlags {
  std::vector<std::string> hosts;
  std::string probe = "239.255.255.250:3702";
  std::string from;
  double wait_seconds = 3;
  std::string user;
  std::string password_file;
  std::string stream = "sub";
  std::string output;
};
void discover(const DiscoverFlags& flags, const Output& output);

}  // namespace ocelli::cli

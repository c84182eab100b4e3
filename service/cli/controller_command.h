#pragma once

#include <string>

#include "service/cli/commands.h"

namespace ocelli::cli {

struct ControllerFlags : ListenerFlags {
  std::string service_account;
  std::string name;
  std::string worker_ca;
  std::string worker_token_file;
  std::string worker_server_name;
  std::string profile = "1920x1080@25:h264";
  int spare_workers = 1;
  int max_subscribers = 64;
};
void run_controller(const ControllerFlags& flags, const Output& output);

}  // namespace ocelli::cli

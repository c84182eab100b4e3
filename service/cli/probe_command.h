#pragma once

#include <string>

#include "service/cli/commands.h"

namespace ocelli::cli {

struct ProbeFlags {
  CameraFlags camera;  // its URI, login, trust and transport
  std::string output = "probe.jpg";
  double seconds = 25;
};
void probe(const ProbeFlags& flags, const Output& output);

}  // namespace ocelli::cli

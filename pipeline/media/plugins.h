#pragma once

#include <string>
#include <vector>

namespace ocelli {

struct MissingPlugin {
  std::string element;
  std::string package;  // Debian's and Ubuntu's
  std::string purpose;
  bool essential = true;  // false if most installations never use it
};

// Of all that Ocelli may ask GStreamer for. It is slow the first time after plugins have changed.
std::vector<MissingPlugin> missing_plugins();

std::string gstreamer_version();

}  // namespace ocelli

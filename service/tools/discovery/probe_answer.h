#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "service/tools/discovery/url.h"

namespace ocelli {

// The device service of each camera in a WS-Discovery datagram, always on the host `sender`. Empty for
// anything but an answer to the probe with this id.
std::vector<Url> cameras_in_answer(std::string_view datagram, const std::string& sender,
                                   const std::string& id);

}  // namespace ocelli

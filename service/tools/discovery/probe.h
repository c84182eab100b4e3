#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "service/model/address.h"
#include "service/tools/discovery/url.h"
#include "vision/time.h"

namespace ocelli {

// Sends a WS-Discovery probe to the IPv4 address `to`, and returns the device service of each camera that
// answers in time. `from`, unless empty, is the local address, and so the network, to send it from.
std::vector<Url> probe_for_cameras(const Address& to, const std::string& from, Seconds patience);

// The device service of each camera in a WS-Discovery datagram, always on the host `sender`. Empty for
// anything but an answer to the probe with this id.
std::vector<Url> cameras_in_answer(std::string_view datagram, const std::string& sender,
                                   const std::string& id);

}  // namespace ocelli

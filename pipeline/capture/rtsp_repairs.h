#pragma once

#include <string>
#include <string_view>

// Changes to a camera's replies before rtspsrc acts on them.
namespace ocelli {

// A Transport header without the addresses and the multicast that it names: rtspsrc would send RTCP to any
// host, or join any group.
std::string confined_transport(std::string_view offered);

// A description whose tracks' relative addresses are appended to `base`, as cameras expect and other clients
// do. rtspsrc would resolve them like links, which loses a query, such as the one that names a channel.
std::string with_whole_controls(std::string_view description, std::string base);

}  // namespace ocelli

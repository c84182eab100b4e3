#pragma once

#include <sys/types.h>

#include <optional>

#include "service/model/address.h"

// Which account of this machine owns a TCP socket, as the kernel has it. Any thread may call these.
namespace ocelli {

// Of the client's end of a connection to a server that listens on loopback. Empty once the client has closed
// it, and for a server on any other address: there, a container's proxy makes strangers look local.
std::optional<uid_t> connection_owner(const Address& client, const Address& server);

// Of what listens at a loopback address, or on all addresses at that port.
std::optional<uid_t> listener_owner(const Address& server);

}  // namespace ocelli

#pragma once

#include <gio/gio.h>

#include <string>

#include "pipeline/media/gst/owner.h"

namespace ocelli {

// From IP:PORT. Throws invalid_argument.
gst::Owner<GSocketAddress> listening_address(const std::string& address);

// A non-blocking socket listening on HOST:PORT, with room for a crowd that connects at once. Throws
// invalid_argument, or `unavailable` with the cause.
gst::Owner<GSocket> listen_on(const std::string& address);

// Where a client on this machine reaches a listening socket.
struct LocalAddress {
  std::string host;  // as in a URI
  int port = 0;
};
LocalAddress local_address(GSocket* listener);

}  // namespace ocelli

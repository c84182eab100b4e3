#pragma once

#include <string>

#include "service/model/address.h"

namespace ocelli {

class ServerTls;
struct AccessOptions;

// The URL of an HTTP port that listens at `address`, with `tls` unless that is null. Where it listens at
// every address, the host is the first allowed one, or else the machine's first address on a network. With
// TLS, one that the certificate covers comes before those, and may be the machine's name.
std::string own_url(Address address, const AccessOptions& options, const ServerTls* tls);

}  // namespace ocelli

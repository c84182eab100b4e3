#pragma once

#include <memory>

#include "service/api/api.h"
#include "service/model/address.h"
#include "service/transport/grpc/client_security.h"

namespace ocelli {

// A running service's Api. It connects at the first call. A stream's subscribed() is also called when it is
// about to fail.
std::unique_ptr<Api> connect(const Address& server, const ClientSecurity& security = {});

}  // namespace ocelli

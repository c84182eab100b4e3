#pragma once

#include <memory>

#include "service/api/api.h"
#include "service/model/address.h"
#include "service/transport/grpc/client_security.h"

namespace ocelli {

// A running service's Api. It connects at the first call. A subscriber's gone() is called from another
// thread, and its subscribed() also when the stream is about to fail.
std::unique_ptr<Api> connect(const Address& server, const ClientSecurity& security = {});

}  // namespace ocelli

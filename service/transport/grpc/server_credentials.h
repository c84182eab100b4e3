#pragma once

#include <grpcpp/security/server_credentials.h>

#include <memory>

#include "service/transport/access/access.h"

namespace ocelli {

// Each handshake gets the certificate that `access` holds at that moment, which must outlive the server.
std::shared_ptr<grpc::ServerCredentials> server_credentials(const Access& access);

}  // namespace ocelli

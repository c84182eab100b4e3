#pragma once

#include <grpcpp/support/status.h>

#include "vision/error.h"

namespace ocelli {

// With the canonical code, and an ErrorInfo whose reason tells apart the errors that share one.
grpc::Status to_status(const Error& error);

// The Error that a service sent, or for a failure of the transport one that says so.
Error to_error(const grpc::Status& status, const std::string& server);

// Sends gRPC's own log, which repeats failures in its internal terms, to the debug level.
void quieten_grpc();

}  // namespace ocelli

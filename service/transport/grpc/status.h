#pragma once

#include <grpcpp/support/status.h>

#include <exception>

namespace ocelli {

// With the canonical code, and an ErrorInfo whose reason tells apart the errors that share one.
grpc::Status to_status(const std::exception& failure);

// Sends gRPC's own log, which repeats failures in its internal terms, to the debug level.
void quieten_grpc();

}  // namespace ocelli

#pragma once

#include <exception>
#include <optional>
#include <string_view>

#include "google/rpc/status.pb.h"
#include "vision/error.h"

namespace ocelli {

// One of gRPC's status codes, and the HTTP status that Google's AIP-193 pairs with it.
struct CanonicalCode {
  int number;
  std::string_view name;
  int http_status;
};

// An exception that is no Error counts as `internal`.
CanonicalCode canonical_code(const std::exception& failure);

// With an ErrorInfo whose reason tells apart the errors that share a code.
google::rpc::Status to_rpc_status(const std::exception& failure);

// The code of the Error that was sent. Empty if the status does not come from to_rpc_status().
std::optional<ErrorCode> error_code_of(const google::rpc::Status& status);

}  // namespace ocelli

#pragma once

#include <stdexcept>
#include <string>

namespace ocelli {

// What the caller can do about a failure. Only service/ turns these into gRPC statuses and exit codes.
enum class ErrorCode {
  invalid_argument,
  not_found,
  already_exists,
  conflict,         // changed by someone else since it was read
  unauthenticated,  // nobody known is asking
  permission_denied,
  failed_precondition,  // the request is fine, the current state is not
  resource_exhausted,
  unsupported,
  damaged,  // a file or stream that is not what it claims to be
  unavailable,
  device_failed,  // the GPU is lost; only a restart helps
  internal,
};

// The message is shown to the user as it is: it names the cause and never holds a secret.
class Error : public std::runtime_error {
 public:
  Error(ErrorCode code, const std::string& message) : std::runtime_error(message), code_(code) {}

  ErrorCode code() const { return code_; }

 private:
  ErrorCode code_;
};

}  // namespace ocelli

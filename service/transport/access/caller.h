#pragma once

#include <sys/types.h>

#include <functional>
#include <optional>
#include <string>

#include "service/api/camera_scope.h"
#include "service/api/methods.h"
#include "vision/time.h"

namespace ocelli {

struct Caller {
  std::string name;
  Role role = Role::viewer;
  CameraScope scope;
};

// A browser's stand-in for a token; see pass.h.
struct Pass {
  std::string tab;     // from the address
  std::string cookie;  // its value
  UtcTime shown;       // it has to be good then, and not for as long as a download takes
};

// What came with a request. Only the certificate has been verified.
struct Credentials {
  std::string authorization;     // the header, such as "Bearer ..."
  std::string certificate_name;  // the common name of a client certificate
  std::string peer;              // the transport and address, for the log
  // Unless empty, asks the kernel which account of this machine made the connection.
  std::function<std::optional<uid_t>()> owner;
  std::optional<Pass> pass;  // only where evidence is fetched
};

}  // namespace ocelli

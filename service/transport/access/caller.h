#pragma once

#include <sys/types.h>

#include <functional>
#include <optional>
#include <string>

#include "service/api/methods.h"

namespace ocelli {

struct Caller {
  std::string name;
  Role role = Role::viewer;
};

// What came with a request. Only the certificate has been verified.
struct Credentials {
  std::string authorization;     // the header, such as "Bearer ..."
  std::string certificate_name;  // the common name of a client certificate
  std::string peer;              // the transport and address, for the log
  // Unless empty, asks the kernel which account of this machine made the connection.
  std::function<std::optional<uid_t>()> owner;
};

}  // namespace ocelli

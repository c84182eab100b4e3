#pragma once

#include <optional>
#include <string>

namespace ocelli {

// How a client proves who it is, and checks who answers. An empty string was not given.
struct ClientSecurity {
  std::string token_file;
  std::string token;  // counts where there is no file
  // Unset, TLS is used if a file for it is given, or if a token would otherwise cross a network in the clear.
  std::optional<bool> tls;
  std::string authority_file;  // in place of the system's
  std::string certificate_file;
  std::string key_file;
};

}  // namespace ocelli

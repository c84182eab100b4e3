#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace ocelli {

struct HostPort {
  std::string host;         // as typed, but without brackets
  std::optional<int> port;  // from 0 to 65535
};

// Reads HOST or [IPV6], with or without :PORT. Empty for anything else.
std::optional<HostPort> split_host_port(std::string_view text);

}  // namespace ocelli

#pragma once

#include <string>
#include <string_view>

namespace ocelli {

inline constexpr std::string_view default_grpc_address = "127.0.0.1:50051";
inline constexpr std::string_view default_http_address = "127.0.0.1:8470";

struct Address {
  std::string host;  // an IPv6 address has no brackets
  int port = 0;      // 0 listens on any free one

  // HOST:PORT or [IPV6]:PORT. Throws InvalidSetting with `setting` as its path.
  static Address parse(std::string_view text, const std::string& setting);

  // Only `localhost` and numeric addresses count, as another name could resolve to anything.
  bool loopback() const;
  std::string text() const;
  bool operator==(const Address&) const = default;
};

// Throws `unavailable`, with the cause, if a server could not listen there now. The servers' own libraries
// do not say why they fail.
void require_free(const Address& address, std::string_view purpose);

}  // namespace ocelli

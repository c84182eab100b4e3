#pragma once

#include <sys/socket.h>

#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace ocelli {

// The networks that the service may connect to. Any thread may call it.
class NetworkPolicy {
 public:
  // Each is in CIDR form, such as 10.0.0.0/8 or fd00::/8, or a single address. Throws invalid_argument,
  // naming the one that is neither.
  explicit NetworkPolicy(const std::vector<std::string>& networks);

  // Ask this about the address that a socket is about to connect to, since a name may resolve to another one
  // each time. An IPv4 address mapped into IPv6 counts as IPv4.
  bool allows(const sockaddr* address) const;
  // For an early refusal: false only if `host` is an address, with or without brackets, that is not allowed.
  bool may_allow(std::string_view host) const;

 private:
  struct Network;
  std::vector<std::shared_ptr<const Network>> networks_;
};

}  // namespace ocelli

#include "service/transport/access/hosts.h"

#include <arpa/inet.h>

#include "pipeline/base/host_port.h"
#include "service/model/text.h"

namespace ocelli {

std::string host_of(std::string_view authority) {
  const auto parts = split_host_port(authority);
  auto host = parts ? lower_case(parts->host) : "";
  if (authority.starts_with('[')) return is_numeric(host) ? host : "";
  if (host.ends_with('.')) host.pop_back();
  return host;
}

bool is_numeric(const std::string& host) {
  in6_addr address{};
  return host.find('\0') == std::string::npos && (inet_pton(AF_INET, host.c_str(), &address) == 1 ||
                                                  inet_pton(AF_INET6, host.c_str(), &address) == 1);
}

bool is_same_origin(std::string_view origin, std::string_view host) {
  // Either scheme, as a proxy may have ended TLS.
  const auto page = lower_case(origin);
  return page == "http://" + lower_case(host) || page == "https://" + lower_case(host);
}

}  // namespace ocelli

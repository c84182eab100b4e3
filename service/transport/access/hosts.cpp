#include "service/transport/access/hosts.h"

#include <arpa/inet.h>

#include "service/model/text.h"

namespace ocelli {
namespace {

bool holds_only(std::string_view text, std::string_view characters) {
  return text.find_first_not_of(characters) == std::string_view::npos;
}

}  // namespace

std::string host_of(std::string_view authority) {
  auto host = lower_case(authority);
  if (const auto colon = host.rfind(':');
      colon != std::string::npos && holds_only(host.substr(colon + 1), "0123456789")) {
    host.resize(colon);
  }
  if (host.starts_with('[') && host.ends_with(']')) {
    host = host.substr(1, host.size() - 2);
    return is_numeric(host) ? host : "";
  }
  if (host.ends_with('.')) host.pop_back();
  return holds_only(host, "abcdefghijklmnopqrstuvwxyz0123456789-_.") ? host : "";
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

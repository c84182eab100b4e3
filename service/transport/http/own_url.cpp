#include "service/transport/http/own_url.h"

#include <arpa/inet.h>
#include <glib.h>
#include <ifaddrs.h>
#include <net/if.h>

#include <algorithm>
#include <array>
#include <memory>

#include "service/model/text.h"
#include "service/transport/access/access_options.h"
#include "service/transport/access/tls.h"

namespace ocelli {
namespace {

bool is_wildcard(const std::string& host) {
  return host == "0.0.0.0" || host == "::";
}

// Of the interfaces that are connected, in the kernel's order. That puts a machine's own cards before the
// bridges of its containers.
void add_addresses(int family, std::vector<std::string>& hosts) {
  ifaddrs* first = nullptr;
  if (getifaddrs(&first) != 0) return;
  const std::unique_ptr<ifaddrs, decltype(&freeifaddrs)> owner(first, &freeifaddrs);
  for (const ifaddrs* each = first; each != nullptr; each = each->ifa_next) {
    if (each->ifa_addr == nullptr || each->ifa_addr->sa_family != family ||
        (each->ifa_flags & (IFF_RUNNING | IFF_LOOPBACK)) != IFF_RUNNING) {
      continue;
    }
    const void* bytes = &reinterpret_cast<const sockaddr_in*>(each->ifa_addr)->sin_addr;
    if (family == AF_INET6) bytes = &reinterpret_cast<const sockaddr_in6*>(each->ifa_addr)->sin6_addr;
    std::array<char, INET6_ADDRSTRLEN> text{};
    inet_ntop(family, bytes, text.data(), text.size());
    const std::string host = text.data();
    if (!host.starts_with("fe80:") && !host.starts_with("169.254.")) hosts.push_back(host);
  }
}

std::string host_for(const std::string& wildcard, const AccessOptions& options, const ServerTls* tls) {
  std::vector<std::string> hosts = options.hosts;
  std::erase_if(hosts, is_wildcard);
  add_addresses(AF_INET, hosts);
  if (wildcard == "::") add_addresses(AF_INET6, hosts);
  const std::string first = hosts.empty() ? "localhost" : hosts.front();
  if (tls == nullptr) return first;
  hosts.push_back(lower_case(g_get_host_name()));
  const auto covered =
      std::ranges::find_if(hosts, [&](const std::string& host) { return tls->covers(host); });
  return covered != hosts.end() ? *covered : first;
}

}  // namespace

std::string own_url(Address address, const AccessOptions& options, const ServerTls* tls) {
  if (is_wildcard(address.host)) address.host = host_for(address.host, options, tls);
  // The zone of a link-local address means nothing on another machine.
  address.host = address.host.substr(0, address.host.find('%'));
  return (tls != nullptr ? "https://" : "http://") + address.text();
}

}  // namespace ocelli

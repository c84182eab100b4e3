#include "pipeline/capture/network_policy.h"

#include <absl/strings/numbers.h>
#include <fmt/core.h>
#include <gio/gio.h>
#include <netdb.h>

#include <algorithm>

#include "pipeline/media/gst/owner.h"
#include "vision/error.h"

namespace ocelli {
namespace {

// ::ffff:10.0.0.0/104 becomes 10.0.0.0/8, as GIO turns a socket's mapped address into IPv4 too.
void unmap(gst::Owner<GInetAddress>& address, int& prefix_bits) {
  constexpr int mapped_bits = 96;
  const guint8* bytes = g_inet_address_to_bytes(address.get());
  if (prefix_bits < mapped_bits || !IN6_IS_ADDR_V4MAPPED(reinterpret_cast<const in6_addr*>(bytes))) return;
  address.reset(g_inet_address_new_from_bytes(bytes + mapped_bits / 8, G_SOCKET_FAMILY_IPV4));
  prefix_bits -= mapped_bits;
}

gst::Owner<GInetAddressMask> parse_network(const std::string& text) {
  const auto refusal = [&](const std::string& fault) {
    return Error(ErrorCode::invalid_argument, fmt::format("'{:.60}' {}", text, fault));
  };
  const std::size_t slash = text.find('/');
  gst::Owner<GInetAddress> address(g_inet_address_new_from_string(text.substr(0, slash).c_str()));
  if (!address || text.find('\0') != std::string::npos) {
    throw refusal("is not a network such as 10.0.0.0/8 or fd00::/8");
  }
  const auto bits = static_cast<int>(8 * g_inet_address_get_native_size(address.get()));
  int prefix_bits = bits;
  if (slash != std::string::npos &&
      (!absl::SimpleAtoi(text.substr(slash + 1), &prefix_bits) || prefix_bits < 0 || prefix_bits > bits)) {
    throw refusal(fmt::format("needs a prefix length from 0 to {}", bits));
  }
  unmap(address, prefix_bits);
  gst::Owner<GInetAddressMask> network(g_inet_address_mask_new(address.get(), prefix_bits, nullptr));
  // 10.1.2.3/8 may mean the host or the network, and the two allow very different things.
  if (!network) throw refusal("has bits set past its prefix length");
  return network;
}

}  // namespace

struct NetworkPolicy::Network {
  gst::Owner<GInetAddressMask> mask;
};

NetworkPolicy::NetworkPolicy(const std::vector<std::string>& networks) {
  for (const auto& text : networks)
    networks_.push_back(std::make_shared<Network>(Network{parse_network(text)}));
}

bool NetworkPolicy::allows(const sockaddr* address) const {
  if (address->sa_family != AF_INET && address->sa_family != AF_INET6) return false;
  const gst::Owner<GSocketAddress> peer(g_socket_address_new_from_native(
      const_cast<sockaddr*>(address),
      address->sa_family == AF_INET ? sizeof(sockaddr_in) : sizeof(sockaddr_in6)));
  GInetAddress* host = g_inet_socket_address_get_address(G_INET_SOCKET_ADDRESS(peer.get()));
  return std::ranges::any_of(
      networks_, [&](const auto& network) { return g_inet_address_mask_matches(network->mask.get(), host); });
}

bool NetworkPolicy::may_allow(std::string_view host) const {
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  // Unlike GIO, this also reads the forms that only a resolver takes, such as 0x7f.1.
  const addrinfo hints{.ai_flags = AI_NUMERICHOST};
  addrinfo* found = nullptr;
  if (getaddrinfo(std::string(host).c_str(), nullptr, &hints, &found) != 0) return true;
  const bool allowed = allows(found->ai_addr);
  freeaddrinfo(found);
  return allowed;
}

}  // namespace ocelli

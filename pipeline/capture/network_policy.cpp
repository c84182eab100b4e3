#include "pipeline/capture/network_policy.h"

#include <arpa/inet.h>
#include <fmt/core.h>
#include <netdb.h>

#include <algorithm>
#include <charconv>
#include <cstring>

#include "vision/error.h"

namespace ocelli {
namespace {

constexpr std::array<std::uint8_t, 12> mapped_prefix = {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff};

bool bit(const std::array<std::uint8_t, 16>& bytes, int index) {
  return (bytes.at(index / 8) >> (7 - index % 8) & 1) != 0;
}

}  // namespace

NetworkPolicy::NetworkPolicy(const std::vector<std::string>& networks) {
  for (const auto& text : networks) networks_.push_back(parse(text));
}

bool NetworkPolicy::allows(const sockaddr* address) const {
  if (address->sa_family != AF_INET && address->sa_family != AF_INET6) return false;
  const Network host = of(address);
  return std::ranges::any_of(networks_, [&](const Network& network) {
    int same = 0;
    while (same < network.prefix_bits && bit(network.bytes, same) == bit(host.bytes, same)) ++same;
    return network.ipv6 == host.ipv6 && same == network.prefix_bits;
  });
}

bool NetworkPolicy::may_allow(std::string_view host) const {
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  // Unlike inet_pton(), this also reads the forms that only a resolver takes, such as 0x7f.1.
  const addrinfo hints{.ai_flags = AI_NUMERICHOST};
  addrinfo* found = nullptr;
  if (getaddrinfo(std::string(host).c_str(), nullptr, &hints, &found) != 0) return true;
  const bool allowed = allows(found->ai_addr);
  freeaddrinfo(found);
  return allowed;
}

NetworkPolicy::Network NetworkPolicy::of(const sockaddr* address) {
  if (address->sa_family == AF_INET) {
    Network host{.prefix_bits = 32};
    std::memcpy(host.bytes.data(), &reinterpret_cast<const sockaddr_in*>(address)->sin_addr, sizeof(in_addr));
    return host;
  }
  Network host{.ipv6 = true, .prefix_bits = 128};
  std::memcpy(host.bytes.data(), &reinterpret_cast<const sockaddr_in6*>(address)->sin6_addr,
              sizeof(in6_addr));
  return unmapped(host);
}

NetworkPolicy::Network NetworkPolicy::unmapped(const Network& network) {
  if (!std::equal(mapped_prefix.begin(), mapped_prefix.end(), network.bytes.begin())) return network;
  Network narrow{.prefix_bits = network.prefix_bits - 8 * static_cast<int>(mapped_prefix.size())};
  std::copy(network.bytes.begin() + mapped_prefix.size(), network.bytes.end(), narrow.bytes.begin());
  return narrow;
}

NetworkPolicy::Network NetworkPolicy::parse(const std::string& text) {
  const auto refusal = [&](const std::string& fault) {
    return Error(ErrorCode::invalid_argument, fmt::format("'{:.60}' {}", text, fault));
  };
  const std::size_t slash = text.find('/');
  Network network{.ipv6 = text.find(':') != std::string::npos};
  if (text.find('\0') != std::string::npos ||
      inet_pton(network.ipv6 ? AF_INET6 : AF_INET, text.substr(0, slash).c_str(), network.bytes.data()) !=
          1) {
    throw refusal("is not a network such as 10.0.0.0/8 or fd00::/8");
  }
  const int bits = network.ipv6 ? 128 : 32;
  network.prefix_bits = bits;
  if (slash != std::string::npos) {
    const char* end = text.data() + text.size();
    const auto read = std::from_chars(text.data() + slash + 1, end, network.prefix_bits);
    if (read.ec != std::errc() || read.ptr != end || network.prefix_bits < 0 || network.prefix_bits > bits) {
      throw refusal(fmt::format("needs a prefix length from 0 to {}", bits));
    }
  }
  // 10.1.2.3/8 may mean the host or the network, and the two allow very different things.
  for (int index = network.prefix_bits; index < bits; ++index) {
    if (bit(network.bytes, index)) throw refusal("has bits set past its prefix length");
  }
  return unmapped(network);
}

}  // namespace ocelli

#include "service/model/address.h"

#include <arpa/inet.h>
#include <fmt/core.h>
#include <netdb.h>
#include <unistd.h>

#include <memory>
#include <system_error>

#include "pipeline/base/host_port.h"
#include "service/model/text.h"
#include "vision/settings.h"

namespace ocelli {

Address Address::parse(std::string_view text, const std::string& setting) {
  const auto address = split_host_port(text);
  if (!address || !address->port) {
    throw InvalidSetting(
        setting, fmt::format("must be HOST:PORT, such as {}, not {}", default_grpc_address, quote(text)));
  }
  return {address->host, *address->port};
}

bool Address::loopback() const {
  in_addr v4{};
  in6_addr v6{};
  if (inet_pton(AF_INET, host.c_str(), &v4) == 1) return ntohl(v4.s_addr) >> 24 == IN_LOOPBACKNET;
  if (inet_pton(AF_INET6, host.c_str(), &v6) == 1) return IN6_IS_ADDR_LOOPBACK(&v6);
  return lower_case(host) == "localhost";
}

std::string Address::text() const {
  return host.find(':') == std::string::npos ? fmt::format("{}:{}", host, port)
                                             : fmt::format("[{}]:{}", host, port);
}

void require_free(const Address& address, std::string_view purpose) {
  const auto failure = [&](const std::string& cause) {
    return Error(ErrorCode::unavailable,
                 fmt::format("cannot listen on {} for {}: {}", address.text(), purpose, cause));
  };
  const addrinfo hints{.ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (const int code =
          getaddrinfo(address.host.c_str(), std::to_string(address.port).c_str(), &hints, &found)) {
    throw failure(gai_strerror(code));
  }
  const std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> candidates(found, &freeaddrinfo);
  bool bound = false;
  int cause = 0;
  for (const addrinfo* candidate = found; candidate != nullptr; candidate = candidate->ai_next) {
    const int probe = socket(candidate->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    const int on = 1;
    const bool works = probe >= 0 && setsockopt(probe, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) == 0 &&
                       bind(probe, candidate->ai_addr, candidate->ai_addrlen) == 0;
    cause = works ? 0 : errno;
    if (probe >= 0) close(probe);
    if (cause == EADDRINUSE) {
      throw failure(
          fmt::format("the address is already in use, perhaps by another 'ocelli serve'; stop that, or "
                      "choose another port with --{}",
                      lower_case(purpose)));
    }
    bound = bound || works;
  }
  if (!bound) throw failure(std::generic_category().message(cause));
}

}  // namespace ocelli

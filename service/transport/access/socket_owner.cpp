#include "service/transport/access/socket_owner.h"

#include <arpa/inet.h>
#include <fmt/core.h>
#include <linux/inet_diag.h>
#include <linux/netlink.h>
#include <linux/sock_diag.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <sstream>

namespace ocelli {
namespace {

// One end of a socket. As in the kernel, an IPv4 address is the first word, and words are in network order.
struct End {
  int family = AF_INET;
  std::array<std::uint32_t, 4> words{};
  int port = 0;
};

// `localhost` is the loopback address of that family.
End end_of(const Address& address, int family = AF_INET) {
  End end{.port = address.port};
  if (inet_pton(AF_INET, address.host.c_str(), end.words.data()) == 1) return end;
  if (inet_pton(AF_INET6, address.host.c_str(), end.words.data()) != 1) {
    return end_of({family == AF_INET ? "127.0.0.1" : "::1", address.port});
  }
  const bool mapped = end.words[0] == 0 && end.words[1] == 0 && end.words[2] == htonl(0xFFFF);
  return mapped ? End{AF_INET, {end.words[3]}, end.port} : End{AF_INET6, end.words, end.port};
}

// gVisor has no sock_diag, only this table, which takes milliseconds to read.
std::optional<uid_t> owner_in_table(const End& local, const End& remote) {
  const auto matches = [](const std::string& cell, const End& end) {
    const auto& [a, b, c, d] = end.words;
    const auto port = fmt::format(":{:04X}", end.port);
    if (end.family == AF_INET6) return cell == fmt::format("{:08X}{:08X}{:08X}{:08X}{}", a, b, c, d, port);
    return cell == fmt::format("{:08X}{}", a, port) ||
           cell == fmt::format("{:024X}{:08X}{}", htonl(0xFFFF), a, port);
  };
  const auto any = [](const std::string& cell) { return cell.find_first_not_of('0') == cell.find(':'); };
  for (const char* path : {"/proc/net/tcp", "/proc/net/tcp6"}) {
    std::ifstream table(path);
    for (std::string line; std::getline(table, line);) {
      std::string from;
      std::string to;
      std::string unused;
      uid_t uid = 0;
      std::uint64_t inode = 0;
      std::istringstream(line) >> unused >> from >> to >> unused >> unused >> unused >> unused >> uid >>
          unused >> inode;
      if (inode == 0) continue;
      if (remote.port != 0 ? matches(from, local) && matches(to, remote)
                           : any(to) && from.ends_with(fmt::format(":{:04X}", local.port)) &&
                                 (any(from) || matches(from, local))) {
        return uid;
      }
    }
  }
  return std::nullopt;
}

// With no remote port, of a listener.
std::optional<uid_t> owner(const End& local, const End& remote) {
  const int link = socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC, NETLINK_SOCK_DIAG);
  if (link < 0) return owner_in_table(local, remote);
  struct {
    nlmsghdr header;
    inet_diag_req_v2 body;
  } request{{.nlmsg_len = sizeof request, .nlmsg_type = SOCK_DIAG_BY_FAMILY, .nlmsg_flags = NLM_F_REQUEST},
            {.sdiag_family = static_cast<std::uint8_t>(local.family), .sdiag_protocol = IPPROTO_TCP}};
  inet_diag_sockid& id = request.body.id;
  id.idiag_sport = htons(local.port);
  id.idiag_dport = htons(remote.port);
  std::ranges::copy(local.words, id.idiag_src);
  std::ranges::copy(remote.words, id.idiag_dst);
  std::ranges::fill(id.idiag_cookie, INET_DIAG_NOCOOKIE);
  struct {
    nlmsghdr header;
    inet_diag_msg body;
  } reply{};
  const bool answered =
      send(link, &request, sizeof request, 0) > 0 && recv(link, &reply, sizeof reply, MSG_DONTWAIT) > 0;
  close(link);
  // A kernel without the module for TCP says the same as one that has no such socket.
  if (!answered || reply.header.nlmsg_type != SOCK_DIAG_BY_FAMILY) return owner_in_table(local, remote);
  // A socket that its process has closed has no inode, and reads as root's. One that is gone altogether gives
  // way to a listener on its port.
  if (reply.body.idiag_inode == 0 || reply.body.id.idiag_dport != id.idiag_dport) return std::nullopt;
  return reply.body.idiag_uid;
}

}  // namespace

std::optional<uid_t> connection_owner(const Address& client, const Address& server) {
  if (!server.loopback()) return std::nullopt;
  const End local = end_of(client);
  return owner(local, end_of(server, local.family));
}

std::optional<uid_t> listener_owner(const Address& server) {
  if (!server.loopback()) return std::nullopt;
  const End local = end_of(server);
  return owner(local, {local.family});
}

}  // namespace ocelli

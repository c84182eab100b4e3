#include "service/tools/discovery/probe.h"

#include <absl/strings/str_split.h>
#include <arpa/inet.h>
#include <fmt/core.h>
#include <glib.h>
#include <poll.h>
#include <unistd.h>

#include <array>
#include <map>
#include <memory>
#include <optional>
#include <system_error>

#include "service/model/text.h"
#include "service/tools/discovery/xml.h"
#include "vision/error.h"

namespace ocelli {
namespace {

// Only the host that answered is ever called. A camera may list addresses that it no longer has, and an
// answer must not be able to send the login elsewhere. HTTP comes first, as cameras sign their own
// certificates.
std::optional<Url> service_of(const std::string& addresses, const std::string& sender) {
  const auto rank = [&](const Url& url) { return std::pair(url.host == sender, url.scheme == "http"); };
  std::optional<Url> best;
  for (const std::string& text : std::vector<std::string>(absl::StrSplit(addresses, ' '))) {
    if (const Url url(text); url.web() && (!best || rank(url) > rank(*best))) best = url;
  }
  if (best) best->host = sender;
  return best;
}

constexpr int sends = 3;  // datagrams get lost
constexpr std::size_t max_cameras = 10'000;
constexpr int receive_buffer_bytes = 4 << 20;  // hundreds of cameras answer within half a second

sockaddr_in socket_address(const std::string& host, int port) {
  sockaddr_in address{.sin_family = AF_INET, .sin_port = htons(static_cast<std::uint16_t>(port))};
  if (inet_pton(AF_INET, host.c_str(), &address.sin_addr) != 1) {
    throw Error(ErrorCode::invalid_argument, quote(host) + " is not an IPv4 address");
  }
  return address;
}

[[noreturn]] void fail(const std::string& what) {
  throw Error(ErrorCode::unavailable,
              fmt::format("cannot {}: {}", what, std::generic_category().message(errno)));
}

class Socket {
 public:
  Socket() : descriptor_(socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0)) {
    if (descriptor_ < 0) fail("open a socket");
    setsockopt(descriptor_, SOL_SOCKET, SO_RCVBUF, &receive_buffer_bytes, sizeof receive_buffer_bytes);
  }
  ~Socket() { close(descriptor_); }
  Socket(const Socket&) = delete;
  Socket& operator=(const Socket&) = delete;

  void bind_to(const std::string& host) const {
    const auto own = socket_address(host, 0);
    if (bind(descriptor_, reinterpret_cast<const sockaddr*>(&own), sizeof own) != 0)
      fail("send from " + host);
  }

  void send(const std::string& message, const Address& to) const {
    const auto peer = socket_address(to.host, to.port);
    const auto* const address = reinterpret_cast<const sockaddr*>(&peer);
    if (sendto(descriptor_, message.data(), message.size(), 0, address, sizeof peer) < 0) {
      fail("send a probe to " + to.text());
    }
  }

  struct Datagram {
    std::string sender;
    std::string bytes;
  };
  // Empty once the deadline has passed.
  std::optional<Datagram> receive(Instant deadline) const {
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Instant::clock::now());
    pollfd wanted{descriptor_, POLLIN};
    if (left.count() <= 0 || poll(&wanted, 1, static_cast<int>(left.count())) <= 0) return std::nullopt;
    std::string bytes(1 << 16, '\0');
    sockaddr_in peer{};
    socklen_t length = sizeof peer;
    const auto size = recvfrom(descriptor_, bytes.data(), bytes.size(), MSG_DONTWAIT,
                               reinterpret_cast<sockaddr*>(&peer), &length);
    bytes.resize(std::max<ssize_t>(size, 0));
    std::array<char, INET_ADDRSTRLEN> sender{};
    return Datagram{inet_ntop(AF_INET, &peer.sin_addr, sender.data(), sender.size()), std::move(bytes)};
  }

 private:
  int descriptor_;
};

std::string probe_message(const std::string& id) {
  const xml::Envelope envelope;
  xml::append(envelope.header(), "a:Action", "http://schemas.xmlsoap.org/ws/2005/04/discovery/Probe");
  xml::append(envelope.header(), "a:MessageID", id);
  xml::append(envelope.header(), "a:To", "urn:schemas-xmlsoap-org:ws:2005:04:discovery");
  xml::append(xml::append(envelope.body(), "d:Probe"), "d:Types", "dn:NetworkVideoTransmitter");
  return envelope.text();
}

}  // namespace

std::vector<Url> cameras_in_answer(std::string_view datagram, const std::string& sender,
                                   const std::string& id) {
  pugi::xml_document answer;
  if (!answer.load_buffer(datagram.data(), datagram.size()) || xml::text(answer, "RelatesTo") != id)
    return {};
  std::vector<Url> services;
  for (const auto match : xml::find_all(answer, "ProbeMatch")) {
    // Printers and computers answer too, though the probe asks for cameras.
    const auto about = xml::text(match, "Types") + xml::text(match, "Scopes");
    if (about.find("NetworkVideoTransmitter") == about.npos && about.find("onvif://") == about.npos) continue;
    if (const auto service = service_of(xml::text(match, "XAddrs"), sender)) services.push_back(*service);
  }
  return services;
}

std::vector<Url> probe_for_cameras(const Address& to, const std::string& from, Seconds patience) {
  const Socket socket;
  if (!from.empty()) socket.bind_to(from);
  const std::unique_ptr<char, decltype(&g_free)> uuid(g_uuid_string_random(), &g_free);
  const auto id = std::string("urn:uuid:") + uuid.get();
  std::map<std::string, Url> found;
  for (int i = 0; i < sends; ++i) {
    socket.send(probe_message(id), to);
    const auto deadline = Instant::clock::now() + std::chrono::ceil<Instant::duration>(patience / sends);
    while (const auto datagram = socket.receive(deadline)) {
      for (const Url& service : cameras_in_answer(datagram->bytes, datagram->sender, id)) {
        if (found.size() < max_cameras) found.emplace(service.host + service.port, service);
      }
    }
  }
  std::vector<Url> services;
  services.reserve(found.size());
  for (const auto& camera : found) services.push_back(camera.second);
  return services;
}

}  // namespace ocelli

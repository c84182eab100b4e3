#include "pipeline/capture/rtsp/udp_ports.h"

#include <sys/socket.h>

#include <algorithm>

#include "pipeline/capture/failures.h"
#include "pipeline/capture/rtsp/setback.h"

namespace ocelli::rtsp {
namespace {

constexpr int max_bindings = 64;
constexpr int receive_buffer_bytes = 4 << 20;  // for a keyframe's burst; the system may allow less
constexpr std::size_t max_datagram_bytes = 65536;
constexpr std::size_t max_batch = 32;

template <typename Address>
const Address& as(const sockaddr_storage& address) {
  return reinterpret_cast<const Address&>(address);
}

// It is at the same place for IPv4 and IPv6.
in_port_t& port_of(sockaddr_storage& address) {
  return reinterpret_cast<sockaddr_in&>(address).sin_port;
}

bool same_host(const sockaddr_storage& a, const sockaddr_storage& b) {
  if (a.ss_family != b.ss_family) return false;
  if (a.ss_family == AF_INET) return as<sockaddr_in>(a).sin_addr.s_addr == as<sockaddr_in>(b).sin_addr.s_addr;
  return IN6_ARE_ADDR_EQUAL(&as<sockaddr_in6>(a).sin6_addr, &as<sockaddr_in6>(b).sin6_addr);
}

sockaddr_storage address_of(GSocket* socket, decltype(&getsockname) end) {
  sockaddr_storage address{};
  socklen_t size = sizeof address;
  if (end(g_socket_get_fd(socket), reinterpret_cast<sockaddr*>(&address), &size) != 0) {
    throw Setback(failures::closed);
  }
  return address;
}

gst::Owner<GSocket> bound_to(sockaddr_storage address, int port) {
  port_of(address) = htons(port);
  gst::Owner<GSocket> socket(g_socket_new(static_cast<GSocketFamily>(address.ss_family),
                                          G_SOCKET_TYPE_DATAGRAM, G_SOCKET_PROTOCOL_UDP, nullptr));
  const bool bound =
      socket && bind(g_socket_get_fd(socket.get()), &as<sockaddr>(address), sizeof address) == 0;
  return bound ? std::move(socket) : nullptr;
}

}  // namespace

UdpPorts::UdpPorts(GSocket* connection, std::shared_ptr<const NetworkPolicy> networks)
    : networks_(std::move(networks)), camera_(address_of(connection, getpeername)) {
  const sockaddr_storage local = address_of(connection, getsockname);
  for (int tries = 0; tries < max_bindings; ++tries) {
    gst::Owner<GSocket> any = bound_to(local, 0);
    if (!any) break;
    sockaddr_storage given = address_of(any.get(), getsockname);
    const int port = ntohs(port_of(given));
    gst::Owner<GSocket> partner = bound_to(local, port ^ 1);
    if (!partner) continue;
    first_port_ = port & ~1;  // RTP's is even
    sockets_.at(port & 1) = std::move(any);
    sockets_.at(~port & 1) = std::move(partner);
    g_socket_set_option(sockets_[0].get(), SOL_SOCKET, SO_RCVBUF, receive_buffer_bytes, nullptr);
    return;
  }
  throw Setback({CameraState::offline, "cannot open two UDP ports"});
}

std::vector<int> UdpPorts::descriptors() const {
  return {g_socket_get_fd(sockets_[0].get()), g_socket_get_fd(sockets_[1].get())};
}

void UdpPorts::open_way_to(int camera_port) {
  static constexpr std::array<std::uint8_t, rtp::header_bytes> empty_packet = {0x80};
  send(sockets_[0].get(), camera_port, empty_packet);
  rtcp_port_ = camera_port + 1;
}

void UdpPorts::send_rtcp(Packet packet) {
  send(sockets_[1].get(), rtcp_port_, packet);
}

void UdpPorts::send(GSocket* from, int port, Packet packet) {
  if (port == 0) return;
  port_of(camera_) = htons(port);
  sendto(g_socket_get_fd(from), packet.data(), packet.size(), MSG_DONTWAIT, &as<sockaddr>(camera_),
         sizeof camera_);
}

void UdpPorts::receive(int descriptor, std::span<char> scratch,
                       const std::function<void(Packet)>& on_packet) {
  std::array<mmsghdr, max_batch> messages{};
  std::array<iovec, max_batch> places{};
  std::array<sockaddr_storage, max_batch> senders{};
  const std::size_t room = std::min(max_batch, scratch.size() / max_datagram_bytes);
  for (std::size_t i = 0; i < room; ++i) {
    places[i] = {&scratch[i * max_datagram_bytes], max_datagram_bytes};
    messages[i].msg_hdr = {
        .msg_name = &senders[i], .msg_namelen = sizeof senders[i], .msg_iov = &places[i], .msg_iovlen = 1};
  }
  const int count = recvmmsg(descriptor, messages.data(), room, MSG_DONTWAIT, nullptr);
  for (int i = 0; i < count; ++i) {
    const Packet packet(static_cast<const std::uint8_t*>(places[i].iov_base), messages[i].msg_len);
    // A report from the camera's own address says nothing of where its video comes from.
    const bool own_report = is_rtcp(packet) && same_host(senders[i], camera_);
    if (!own_report && (!(is_rtp(packet) || is_rtcp(packet)) || !admits(senders[i]))) continue;
    if (rtcp_port_ == 0) rtcp_port_ = ntohs(port_of(senders[i])) + (is_rtp(packet) ? 1 : 0);
    on_packet(packet);
  }
}

// Cameras send from other ports than they name, and recorders with several addresses from another of those.
// So the first sender is the only one, unless the camera's own address speaks.
bool UdpPorts::admits(const sockaddr_storage& sender) {
  if (sender_ && same_host(sender, *sender_)) return true;
  if (!same_host(sender, camera_) && (sender_ || (networks_ && !networks_->allows(&as<sockaddr>(sender))))) {
    return false;
  }
  sender_ = sender;
  return true;
}

}  // namespace ocelli::rtsp

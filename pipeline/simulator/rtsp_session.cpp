#include "pipeline/simulator/rtsp_session.h"

#include <fmt/core.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

#include <array>
#include <cerrno>
#include <charconv>
#include <cstring>

#include "vision/error.h"

namespace ocelli {
namespace {

using RtpTicks = std::chrono::duration<std::int64_t, std::ratio<1, 90000>>;

// A feed stops adding frames long before this, so only a client that asks and never reads gets here.
constexpr std::size_t max_backlog = 4096;
constexpr int max_port = 65534;   // RTCP has the next
constexpr int max_channel = 254;  // likewise

struct Address {
  std::size_t camera = 0;  // 0 for none
  bool main = false;
};

// From rtsp://host/camN or rtsp://host/camN/main, and anything below them.
Address address_of(std::string_view uri) {
  constexpr std::string_view prefix = "/cam";
  uri.remove_prefix(std::min(uri.find('/', std::string_view("rtsp://").size()), uri.size()));
  if (!uri.starts_with(prefix)) return {};
  const std::string_view digits = uri.substr(prefix.size(), uri.find_first_of("/?", 1) - prefix.size());
  const std::string_view below = uri.substr(prefix.size() + digits.size());
  std::size_t number = 0;
  const char* end = digits.data() + digits.size();
  if (std::from_chars(digits.data(), end, number).ptr != end) return {};
  return {number, below.substr(0, below.find_first_of("/?", 1)) == "/main"};
}

// Only ever to the client's own address.
gst::Owner<GSocket> udp_socket_to(GSocket* client, int port) {
  const gst::Owner<GSocketAddress> peer(g_socket_get_remote_address(client, nullptr));
  if (!peer || !G_IS_INET_SOCKET_ADDRESS(peer.get())) return nullptr;
  const gst::Owner<GSocketAddress> address(
      g_inet_socket_address_new(g_inet_socket_address_get_address(G_INET_SOCKET_ADDRESS(peer.get())), port));
  gst::Owner<GSocket> socket(g_socket_new(g_socket_address_get_family(address.get()), G_SOCKET_TYPE_DATAGRAM,
                                          G_SOCKET_PROTOCOL_UDP, nullptr));
  return socket && g_socket_connect(socket.get(), address.get(), nullptr, nullptr) ? std::move(socket)
                                                                                   : nullptr;
}

// What the socket has no room for is lost, as on a network.
void send_datagrams(GSocket* socket, std::span<std::uint8_t> unit) {
  std::vector<iovec> packets;
  for_each_packet(unit, [&](std::span<std::uint8_t> framed) {
    packets.push_back({&framed[interleave_bytes], framed.size() - interleave_bytes});
  });
  std::vector<mmsghdr> messages;
  messages.reserve(packets.size());
  for (iovec& packet : packets) messages.push_back({.msg_hdr = {.msg_iov = &packet, .msg_iovlen = 1}});
  for (std::span rest(messages); !rest.empty();) {
    const int sent = sendmmsg(g_socket_get_fd(socket), rest.data(), rest.size(), MSG_DONTWAIT);
    rest = rest.subspan(std::max(sent, 1));
  }
}

// Packets lie end to end, and GStreamer's macros for this assume an aligned address.
void put(void* place, auto value) {
  std::memcpy(place, &value, sizeof value);
}

}  // namespace

RtspSession::RtspSession(gst::Owner<GSocket> connection, SimulatedCameras& cameras)
    : connection_(std::move(connection)), descriptor_(g_socket_get_fd(connection_.get())), cameras_(cameras) {
  g_socket_set_option(connection_.get(), IPPROTO_TCP, TCP_NODELAY, 1, nullptr);
}

void RtspSession::serve() {
  std::array<char, 4096> block{};
  const ssize_t size = recv(descriptor_, block.data(), block.size(), MSG_DONTWAIT);
  if (size <= 0) {
    over_ = over_ || size == 0 || (errno != EAGAIN && errno != EINTR);
    return;
  }
  std::string_view input = unread_.append(block.data(), size);
  try {
    while (const auto request = over_ ? std::nullopt : take_request(input)) {
      Reply reply = answer(*request);
      if (stream_) reply.headers += "Session: 00000001;timeout=60\r\n";  // the connection is the session
      if (!reply.body.empty()) reply.headers += fmt::format("Content-Length: {}\r\n", reply.body.size());
      write(fmt::format("RTSP/1.0 {}\r\nCSeq: {}\r\n{}\r\n{}", reply.status, request->sequence, reply.headers,
                        reply.body),
            std::nullopt);
    }
  } catch (const Error&) {
    over_ = true;
  }
  unread_.erase(0, unread_.size() - input.size());
}

std::optional<RtspSession::Stream> RtspSession::stream_at(std::string_view uri) const {
  const auto [camera, main] = address_of(uri);
  if (camera < 1 || camera > cameras_.origins.size()) return std::nullopt;
  const Instant origin = cameras_.origins[camera - 1];
  if (!main) return Stream{&cameras_.clip, origin, 0};
  if (!cameras_.main) return std::nullopt;
  // The golden ratio of the clock's range, so that no two cameras' streams are equally far apart.
  constexpr std::uint32_t clock_step = 0x9E3779B9;
  // A loop earlier, because a timeline has nothing before its origin.
  return Stream{&*cameras_.main, origin + cameras_.main_start - cameras_.main->timeline.length(),
                static_cast<std::uint32_t>(camera * clock_step)};
}

RtspSession::Reply RtspSession::answer(const RtspRequest& request) {
  constexpr std::string_view not_now = "455 Method Not Valid in This State";
  constexpr std::string_view not_found = "404 Not Found";
  const std::string& method = request.method;
  const std::optional<Stream> asked = stream_at(request.uri);
  if (method == "OPTIONS") {
    return {.headers = "Public: OPTIONS, DESCRIBE, SETUP, PLAY, GET_PARAMETER, SET_PARAMETER, TEARDOWN\r\n"};
  }
  if (method == "DESCRIBE") {
    if (!asked) return {not_found};
    return {.headers = fmt::format("Content-Type: application/sdp\r\nContent-Base: {}/\r\n", request.uri),
            .body = asked->clip->description};
  }
  if (method == "SETUP") {
    if (!asked) return {not_found};
    if (feed_) return {not_now};
    stream_ = asked;
    return set_up(request);
  }
  if (method == "PLAY") {
    if (!stream_) return {not_now};
    if (!feed_) {
      first_tick_ = stream_->first_tick;
      feed_.emplace(stream_->clip->timeline, stream_->origin, std::chrono::steady_clock::now(), *this,
                    cameras_.lateness);
    }
    return {};
  }
  if (method == "TEARDOWN") over_ = true;
  if (method == "TEARDOWN" || method == "GET_PARAMETER" || method == "SET_PARAMETER") return {};
  return {"501 Not Implemented"};
}

RtspSession::Reply RtspSession::set_up(const RtspRequest& request) {
  const auto offers = [&](std::string_view word) {
    return request.transport.find(word) != std::string::npos;
  };
  const int channel = request.transport_number("interleaved").value_or(0);
  const int port = request.transport_number("client_port").value_or(0);
  udp_ = nullptr;
  if (offers("rtp/avp/tcp") && channel <= max_channel) {
    channel_ = static_cast<std::uint8_t>(channel);
    return {.headers =
                fmt::format("Transport: RTP/AVP/TCP;unicast;interleaved={}-{}\r\n", channel, channel + 1)};
  }
  if (offers("rtp/avp") && !offers("multicast") && port > 0 && port <= max_port) {
    udp_ = udp_socket_to(connection_.get(), port);
  }
  if (udp_)
    return {.headers = fmt::format("Transport: RTP/AVP;unicast;client_port={}-{}\r\n", port, port + 1)};
  stream_.reset();
  return {"461 Unsupported Transport"};
}

std::optional<Instant> RtspSession::waiting_since() {
  for (const Waiting& each : backlog_) {
    if (each.due) return each.due;
  }
  return std::nullopt;
}

void RtspSession::send(const AccessUnit& unit, MediaTime time, Instant due) {
  thread_local std::vector<std::uint8_t> packets;
  packets.assign(unit.bytes.begin(), unit.bytes.end());
  const auto timestamp = first_tick_ + static_cast<std::uint32_t>(std::chrono::round<RtpTicks>(time).count());
  for_each_packet(packets, [&](std::span<std::uint8_t> framed) {
    framed[1] = channel_;
    put(&framed[interleave_bytes + 2], htons(sequence_++));
    put(&framed[interleave_bytes + 4], htonl(timestamp));
  });
  if (udp_) {
    send_datagrams(udp_.get(), packets);
    note_sent(due);
  } else {
    write({reinterpret_cast<const char*>(packets.data()), packets.size()}, due);
  }
}

void RtspSession::write(std::string_view bytes, std::optional<Instant> due) {
  if (backlog_.empty()) bytes.remove_prefix(offer(bytes));
  if (bytes.empty()) return note_sent(due);
  backlog_.push_back({std::string(bytes), due});
  over_ = over_ || backlog_.size() > max_backlog;
}

void RtspSession::flush() {
  while (!backlog_.empty()) {
    Waiting& oldest = backlog_.front();
    if (!oldest.bytes.erase(0, offer(oldest.bytes)).empty()) return;
    note_sent(oldest.due);
    backlog_.pop_front();
  }
}

std::size_t RtspSession::offer(std::string_view bytes) {
  const ssize_t sent = ::send(descriptor_, bytes.data(), bytes.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
  over_ = over_ || (sent < 0 && errno != EAGAIN && errno != EINTR);
  return std::max<ssize_t>(sent, 0);
}

void RtspSession::note_sent(std::optional<Instant> due) {
  if (!due) return;
  const Instant now = std::chrono::steady_clock::now();
  cameras_.lateness.record(now, now - *due, Lateness::Fate::sent);
}

}  // namespace ocelli

#include "pipeline/simulator/rtsp_session.h"

#include <fmt/core.h>
#include <netinet/in.h>
#include <netinet/tcp.h>

#include <charconv>
#include <cstring>

namespace ocelli {
namespace {

using RtpTicks = std::chrono::duration<std::int64_t, std::ratio<1, 90000>>;

// From rtsp://host/camN and anything below it; 0 for any other.
std::size_t camera_number(std::string_view uri) {
  constexpr std::string_view prefix = "/cam";
  uri.remove_prefix(std::min(uri.find('/', std::string_view("rtsp://").size()), uri.size()));
  if (!uri.starts_with(prefix)) return 0;
  const std::string_view digits = uri.substr(prefix.size(), uri.find_first_of("/?", 1) - prefix.size());
  std::size_t number = 0;
  const char* end = digits.data() + digits.size();
  return std::from_chars(digits.data(), end, number).ptr == end ? number : 0;
}

// Only ever to the client's own address.
gst::Owner<GSocket> udp_socket_to(GstRTSPConnection* client, int port) {
  const gst::Owner<GSocketAddress> address(
      g_inet_socket_address_new_from_string(gst_rtsp_connection_get_ip(client), port));
  if (!address) return nullptr;
  gst::Owner<GSocket> socket(g_socket_new(g_socket_address_get_family(address.get()), G_SOCKET_TYPE_DATAGRAM,
                                          G_SOCKET_PROTOCOL_UDP, nullptr));
  return socket && g_socket_connect(socket.get(), address.get(), nullptr, nullptr) ? std::move(socket)
                                                                                   : nullptr;
}

RtspSession& session_of(gpointer data) {
  return *static_cast<RtspSession*>(data);
}

// Packets lie end to end, and GStreamer's macros for this assume an aligned address.
void put(void* place, auto value) {
  std::memcpy(place, &value, sizeof value);
}

}  // namespace

RtspSession::RtspSession(GstRTSPConnection* connection, GMainContext* context, SimulatedCameras& cameras,
                         Pacer& pacer)
    : connection_(connection), cameras_(cameras), pacer_(pacer) {
  g_socket_set_option(gst_rtsp_connection_get_write_socket(connection), IPPROTO_TCP, TCP_NODELAY, 1, nullptr);
  gst_rtsp_connection_set_content_length_limit(connection, G_MAXUINT16);
  GstRTSPWatchFuncs events{};
  events.message_received = [](GstRTSPWatch*, GstRTSPMessage* message, gpointer self) {
    if (message->type == GST_RTSP_MESSAGE_REQUEST) session_of(self).serve(message);
    return GST_RTSP_OK;
  };
  events.message_sent = [](GstRTSPWatch*, guint id, gpointer self) {
    session_of(self).note_sent(id);
    return GST_RTSP_OK;
  };
  events.closed = [](GstRTSPWatch*, gpointer self) {
    session_of(self).over_ = true;
    return GST_RTSP_OK;
  };
  events.error = [](GstRTSPWatch*, GstRTSPResult, gpointer self) {
    session_of(self).over_ = true;
    return GST_RTSP_OK;
  };
  watch_ = gst_rtsp_watch_new(connection, &events, this, nullptr);
  gst_rtsp_watch_attach(watch_, context);
}

RtspSession::~RtspSession() {
  close();
  gst_rtsp_connection_free(connection_);
}

void RtspSession::close() {
  const std::lock_guard lock(mutex_);
  if (!watch_) return;
  g_source_destroy(reinterpret_cast<GSource*>(watch_));
  gst_rtsp_watch_unref(watch_);
  watch_ = nullptr;
}

void RtspSession::serve(GstRTSPMessage* request) {
  GstRTSPMessage reply{};
  gst_rtsp_message_init_response(&reply, GST_RTSP_STS_OK, nullptr, request);
  const GstRTSPStatusCode status = answer(request, &reply);
  if (status != GST_RTSP_STS_OK) gst_rtsp_message_init_response(&reply, status, nullptr, request);
  gst_rtsp_watch_send_message(watch_, &reply, nullptr);
  gst_rtsp_message_unset(&reply);

  if (request->type_data.request.method == GST_RTSP_PLAY && status == GST_RTSP_STS_OK && !feed_) {
    feed_.emplace(cameras_.clip.timeline, *origin_, std::chrono::steady_clock::now(), *this,
                  cameras_.lateness);
    pacer_.add({shared_from_this(), &*feed_});
  }
}

GstRTSPStatusCode RtspSession::answer(GstRTSPMessage* request, GstRTSPMessage* reply) {
  const std::string_view uri = request->type_data.request.uri;
  const std::size_t camera = camera_number(uri);
  const bool known = camera >= 1 && camera <= cameras_.origins.size();
  switch (request->type_data.request.method) {
    case GST_RTSP_OPTIONS:
      gst_rtsp_message_add_header(reply, GST_RTSP_HDR_PUBLIC,
                                  "OPTIONS, DESCRIBE, SETUP, PLAY, GET_PARAMETER, TEARDOWN");
      return GST_RTSP_STS_OK;
    case GST_RTSP_DESCRIBE: {
      if (!known) return GST_RTSP_STS_NOT_FOUND;
      const std::string& text = cameras_.clip.description;
      gst_rtsp_message_add_header(reply, GST_RTSP_HDR_CONTENT_TYPE, "application/sdp");
      gst_rtsp_message_add_header(reply, GST_RTSP_HDR_CONTENT_BASE, fmt::format("{}/", uri).c_str());
      gst_rtsp_message_set_body(reply, reinterpret_cast<const guint8*>(text.data()), text.size());
      return GST_RTSP_STS_OK;
    }
    case GST_RTSP_SETUP:
      if (!known) return GST_RTSP_STS_NOT_FOUND;
      if (feed_) return GST_RTSP_STS_METHOD_NOT_VALID_IN_THIS_STATE;
      origin_ = cameras_.origins[camera - 1];
      return set_up(request, reply);
    case GST_RTSP_PLAY:
      return origin_ ? GST_RTSP_STS_OK : GST_RTSP_STS_METHOD_NOT_VALID_IN_THIS_STATE;
    case GST_RTSP_TEARDOWN:
      over_ = true;
      return GST_RTSP_STS_OK;
    case GST_RTSP_GET_PARAMETER:
      return GST_RTSP_STS_OK;
    default:
      return GST_RTSP_STS_NOT_IMPLEMENTED;
  }
}

GstRTSPStatusCode RtspSession::set_up(GstRTSPMessage* request, GstRTSPMessage* reply) {
  char* offers = nullptr;
  gst_rtsp_message_get_header(request, GST_RTSP_HDR_TRANSPORT, &offers, 0);
  const std::string_view all = offers ? offers : "";
  GstRTSPTransport wanted{};
  const bool read =
      gst_rtsp_transport_parse(std::string(all.substr(0, all.find(','))).c_str(), &wanted) == GST_RTSP_OK;

  std::string granted;
  udp_ = nullptr;
  if (read && wanted.lower_transport == GST_RTSP_LOWER_TRANS_TCP) {
    channel_ = static_cast<std::uint8_t>(std::max(wanted.interleaved.min, 0));
    granted = fmt::format("RTP/AVP/TCP;unicast;interleaved={}-{}", channel_, channel_ + 1);
  } else if (const int port = wanted.client_port.min;
             read && wanted.lower_transport == GST_RTSP_LOWER_TRANS_UDP && port > 0) {
    udp_ = udp_socket_to(connection_, port);
    if (udp_) granted = fmt::format("RTP/AVP;unicast;client_port={}-{}", port, port + 1);
  }
  gst_rtsp_transport_init(&wanted);  // frees what it holds
  if (granted.empty()) {
    origin_.reset();
    return GST_RTSP_STS_UNSUPPORTED_TRANSPORT;
  }
  gst_rtsp_message_add_header(reply, GST_RTSP_HDR_TRANSPORT, granted.c_str());
  gst_rtsp_message_remove_header(reply, GST_RTSP_HDR_SESSION, -1);
  gst_rtsp_message_add_header(reply, GST_RTSP_HDR_SESSION, "00000001");  // the connection is the session
  return GST_RTSP_STS_OK;
}

std::optional<Instant> RtspSession::waiting_since() {
  const std::lock_guard lock(mutex_);
  return waiting_.empty() ? std::nullopt : std::optional(waiting_.front().due);
}

bool RtspSession::send(const AccessUnit& unit, MediaTime time, Instant due) {
  const std::lock_guard lock(mutex_);
  if (!watch_ || over_) return false;

  gst::Owner<char> copy(static_cast<char*>(g_memdup2(unit.bytes.data(), unit.bytes.size())));
  const auto timestamp = static_cast<std::uint32_t>(std::chrono::round<RtpTicks>(time).count());
  for_each_packet({reinterpret_cast<std::uint8_t*>(copy.get()), unit.bytes.size()},
                  [&](std::span<std::uint8_t> framed) {
                    framed[1] = channel_;
                    const std::span packet = framed.subspan(interleave_bytes);
                    put(&packet[2], g_htons(sequence_));
                    put(&packet[4], g_htonl(timestamp));
                    ++sequence_;
                    if (udp_) ::send(g_socket_get_fd(udp_.get()), packet.data(), packet.size(), MSG_DONTWAIT);
                  });

  unsigned id = 0;  // stays so if the socket takes it all at once
  if (!udp_ && gst_rtsp_watch_write_data(watch_, reinterpret_cast<guint8*>(copy.release()), unit.bytes.size(),
                                         &id) != GST_RTSP_OK) {
    return false;
  }
  if (id != 0) {
    waiting_.push_back({id, due});
  } else {
    const Instant now = std::chrono::steady_clock::now();
    cameras_.lateness.record(now, now - due, Lateness::Fate::sent);
  }
  return true;
}

void RtspSession::note_sent(unsigned id) {
  const std::lock_guard lock(mutex_);
  if (waiting_.empty() || waiting_.front().id != id) return;  // a reply
  const Instant now = std::chrono::steady_clock::now();
  cameras_.lateness.record(now, now - waiting_.front().due, Lateness::Fate::sent);
  waiting_.pop_front();
}

}  // namespace ocelli

// What cameras and files hold.
#include <gst/rtsp/rtsp.h>
#include <sys/socket.h>
#include <unistd.h>

#include "pipeline/capture/container.h"
#include "pipeline/capture/rtsp_login.h"
#include "pipeline/capture/rtsp_repairs.h"
#include "pipeline/media/gst/owner.h"
#include "tests/fuzz/target.h"

namespace ocelli::fuzz {
namespace {

constexpr std::size_t max_conversation_bytes = 16 << 10;  // fits a socket's buffer

// GStreamer warns of each field of a Transport header that it does not know.
[[maybe_unused]] const auto silence =
    g_log_set_handler("GStreamer-RTSP", G_LOG_LEVEL_WARNING, [](auto, auto, auto, auto) {}, nullptr);

// An RTSP connection whose peer has said `input`, and listens on. Its address is not numeric, so nothing can
// be sent to it over UDP.
class Conversation {
 public:
  explicit Conversation(const std::string& input) {
    std::array<int, 2> ends{};
    require(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends.data()) == 0);
    peer_ = ends[1];
    require(write(peer_, input.data(), std::min(input.size(), max_conversation_bytes)) >= 0);
    shutdown(peer_, SHUT_WR);
    const gst::Owner<GSocket> socket(g_socket_new_from_fd(ends[0], nullptr));
    // GLib complains each time that the socket has no IP address.
    const auto usual_log = g_log_set_default_handler([](auto, auto, auto, auto) {}, nullptr);
    require(gst_rtsp_connection_create_from_socket(socket.get(), "nowhere", 0, nullptr, &connection_) ==
            GST_RTSP_OK);
    g_log_set_default_handler(usual_log, nullptr);
    gst_rtsp_connection_set_content_length_limit(connection_, G_MAXUINT16);
  }
  ~Conversation() { close(peer_); }
  Conversation(const Conversation&) = delete;
  Conversation& operator=(const Conversation&) = delete;

  // The caller frees it.
  GstRTSPConnection* connection() const { return connection_; }

 private:
  int peer_ = -1;
  GstRTSPConnection* connection_ = nullptr;
};

const Target container("container", [](const std::string& input) { inspect_container(file_of(input)); });

void sign_request(RtspLogin& login) {
  GstRTSPMessage request{};
  gst_rtsp_message_init_request(&request, GST_RTSP_DESCRIBE, "rtsp://192.0.2.10/stream");
  login.sign(&request);
  char* answer = nullptr;
  gst_rtsp_message_get_header(&request, GST_RTSP_HDR_AUTHORIZATION, &answer, 0);
  const std::string_view text = answer != nullptr ? answer : "";
  require(text.find('\n') == text.npos);
  gst_rtsp_message_unset(&request);
}

void read_challenges(const std::string& input) {
  const Conversation camera(input);
  RtspLogin login("user", "password");
  GstRTSPMessage reply{};
  while (gst_rtsp_connection_receive_usec(camera.connection(), &reply, 1) == GST_RTSP_OK) {
    if (reply.type == GST_RTSP_MESSAGE_RESPONSE) login.should_retry(&reply);
    sign_request(login);
    gst_rtsp_message_unset(&reply);
  }
  gst_rtsp_message_unset(&reply);
  gst_rtsp_connection_free(camera.connection());
}

// As GStreamer reads what is left of the header, it names no address.
void read_transport(const std::string& input) {
  GstRTSPTransport transport{};
  if (gst_rtsp_transport_parse(confined_transport(input).c_str(), &transport) == GST_RTSP_OK) {
    require(transport.destination == nullptr && transport.source == nullptr);
  }
  gst_rtsp_transport_init(&transport);  // which frees
}

void read_description(const std::string& input) {
  const auto repaired = with_whole_controls(input, "rtsp://192.0.2.10/stream?channel=1");
  require(repaired.size() >= input.size() || repaired.size() >= 1 << 20);
}

const Target rtsp_replies("rtsp_replies", {read_challenges, read_transport, read_description});

}  // namespace
}  // namespace ocelli::fuzz

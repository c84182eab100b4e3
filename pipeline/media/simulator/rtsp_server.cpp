#include "pipeline/media/simulator/rtsp_server.h"

#include <fmt/core.h>
#include <sys/socket.h>

#include <charconv>

#include "pipeline/media/gst/graph.h"
#include "vision/error.h"

namespace ocelli {
namespace {

constexpr int client_threads = 16;  // each is held for some milliseconds while a client's stream starts
constexpr unsigned expiry_period_s = 2;

std::pair<std::string, std::string> split_address(const std::string& address) {
  const std::size_t colon = address.rfind(':');
  std::string host = address.substr(0, colon);
  const std::string port = colon == std::string::npos ? "" : address.substr(colon + 1);
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  std::uint16_t number = 0;
  const auto [end, error] = std::from_chars(port.data(), port.data() + port.size(), number);
  if (host.empty() || error != std::errc{} || end != port.data() + port.size()) {
    throw Error(ErrorCode::invalid_argument,
                fmt::format("bad address '{:.60}': it must be HOST:PORT, as in 127.0.0.1:8554", address));
  }
  return {host, port};
}

// A client over UDP can vanish without a word.
void expire_sessions(GstRTSPServer* server, GMainContext* context) {
  const auto expire = [](gpointer pool) -> gboolean {
    gst_rtsp_session_pool_cleanup(static_cast<GstRTSPSessionPool*>(pool));
    return G_SOURCE_CONTINUE;
  };
  GSource* timer = g_timeout_source_new_seconds(expiry_period_s);
  g_source_set_callback(timer, expire, gst_rtsp_server_get_session_pool(server), g_object_unref);
  g_source_attach(timer, context);
  g_source_unref(timer);
}

}  // namespace

RtspServer::RtspServer(const std::string& address) {
  const auto [host, port] = split_address(address);
  host_ = host;
  gst::initialise();
  server_.reset(gst_rtsp_server_new());
  g_object_set(get(), "address", host.c_str(), "service", port.c_str(), "backlog", SOMAXCONN, nullptr);
  const gst::Owner<GstRTSPThreadPool> threads(gst_rtsp_server_get_thread_pool(get()));
  gst_rtsp_thread_pool_set_max_threads(threads.get(), client_threads);

  GError* error = nullptr;
  listener_ = gst_rtsp_server_create_source(get(), nullptr, &error);
  if (!listener_) {
    const gst::Owner<GError> owner(error);
    const bool held = g_error_matches(error, G_IO_ERROR, G_IO_ERROR_ADDRESS_IN_USE);
    const char* cause = error ? error->message : "the address is unusable";
    throw Error(ErrorCode::unavailable,
                fmt::format("cannot listen on {}: {}", address, held ? "the port is in use" : cause));
  }
  context_ = g_main_context_new();
  g_source_attach(listener_, context_);
  expire_sessions(get(), context_);
}

RtspServer::~RtspServer() {
  thread_ = {};
  g_source_destroy(listener_);
  g_source_unref(listener_);
  const auto drop = [](auto*, auto*, gpointer) { return GST_RTSP_FILTER_REMOVE; };
  gst_rtsp_server_client_filter(get(), drop, nullptr);
  const gst::Owner<GstRTSPSessionPool> sessions(gst_rtsp_server_get_session_pool(get()));
  gst_rtsp_session_pool_filter(sessions.get(), drop, nullptr);
  g_main_context_unref(context_);
}

std::string RtspServer::uri(const std::string& path) const {
  std::string host = host_;
  if (host == "0.0.0.0") host = "127.0.0.1";
  if (host == "::") host = "::1";
  if (host.find(':') != std::string::npos) host = '[' + host + ']';
  return fmt::format("rtsp://{}:{}{}", host, port(), path);
}

void RtspServer::mount(const std::string& path, gst::Owner<GstRTSPMediaFactory> factory) {
  const gst::Owner<GstRTSPMountPoints> mounts(gst_rtsp_server_get_mount_points(get()));
  gst_rtsp_mount_points_add_factory(mounts.get(), path.c_str(), factory.release());
}

void RtspServer::start() {
  thread_ = std::jthread([this](const std::stop_token& stop) {
    const std::stop_callback wake(stop, [this] { g_main_context_wakeup(context_); });
    while (!stop.stop_requested()) g_main_context_iteration(context_, TRUE);
  });
}

}  // namespace ocelli

#pragma once

#include <gst/rtsp-server/rtsp-server.h>

#include <string>
#include <thread>

#include "pipeline/media/gst/owner.h"

namespace ocelli {

// GStreamer's RTSP server on threads of its own, sized for a crowd that connects at once. Its clients'
// threads may run on for a moment after its destruction, so signal handlers must own what they use. One
// thread at a time.
class RtspServer {
 public:
  // Listens on HOST:PORT. Throws invalid_argument, or `unavailable` with the cause.
  explicit RtspServer(const std::string& address);
  ~RtspServer();

  GstRTSPServer* get() const { return server_.get(); }
  int port() const { return gst_rtsp_server_get_bound_port(server_.get()); }
  // Of a path on this server, for a client on this machine.
  std::string uri(const std::string& path) const;

  void mount(const std::string& path, gst::Owner<GstRTSPMediaFactory> factory);
  // Clients wait until this is called.
  void start();

 private:
  std::string host_;
  gst::Owner<GstRTSPServer> server_;
  GSource* listener_ = nullptr;
  GMainContext* context_ = nullptr;
  std::jthread thread_;
};

}  // namespace ocelli

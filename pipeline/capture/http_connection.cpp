#include "pipeline/capture/live_graph.h"

namespace ocelli {
namespace {

Failure explain(const gst::Fault& fault, bool has_credentials) {
  if (fault.status >= 300) return failure_of_status(fault.status, has_credentials);
  if (fault.domain == GST_STREAM_ERROR && fault.code == GST_STREAM_ERROR_DEMUX) {
    return {CameraState::offline, "the reply is not an MJPEG stream"};
  }
  if (fault.is(GST_RESOURCE_ERROR_READ)) return connection_closed;
  return cannot_connect;
}

void take_part(GstElement*, GstPad* pad, LiveGraph* live) {
  const gst::Owner<GstCaps> caps(gst_pad_query_caps(pad, nullptr));
  if (gst::media_type(caps.get()) == "image/jpeg") live->deliver(pad);
}

}  // namespace

std::unique_ptr<Connection> connect_http(const Source& source, ConnectionListener& listener) {
  const bool has_credentials = !source.user.empty();
  auto live =
      std::make_unique<LiveGraph>(listener, gst::UnitOutlet::Timing::arrival,
                                  [=](const gst::Fault& fault) { return explain(fault, has_credentials); });
  GstElement* http = live->graph().add("souphttpsrc");
  // The watchdog times it out, and a redirect could take the password to another host.
  g_object_set(http, "location", source.uri.c_str(), "is-live", TRUE, "retries", 0, "timeout", 0U,
               "automatic-redirect", FALSE, "iradio-mode", FALSE, "blocksize", 65536U, "user-agent", "Ocelli",
               nullptr);
  if (has_credentials)
    g_object_set(http, "user-id", source.user.c_str(), "user-pw", source.password.c_str(), nullptr);
  GstElement* parts = live->graph().add("multipartdemux");
  g_signal_connect(parts, "pad-added", G_CALLBACK(take_part), live.get());
  gst::link(http, parts);
  live->start();
  return live;
}

}  // namespace ocelli

#include "pipeline/capture/rtsp_replies.h"

#include <gst/rtsp/gstrtspextension.h>

#include <mutex>
#include <string_view>
#include <utility>

#include "pipeline/media/gst/graph.h"

namespace ocelli {
namespace {

thread_local std::function<void(GstRTSPMessage*)> next_handler;

GType register_type() {
  const auto describe = [](gpointer type, gpointer) {
    gst_element_class_set_static_metadata(GST_ELEMENT_CLASS(type), "RTSP replies",
                                          "Network/Extension/Protocol", "Shows RTSP replies to Ocelli",
                                          "Ocelli");
  };
  const auto implement = [](gpointer methods, gpointer) {
    static_cast<GstRTSPExtensionInterface*>(methods)->after_send = [](GstRTSPExtension*, GstRTSPMessage*,
                                                                      GstRTSPMessage* reply) {
      const auto handler = std::exchange(next_handler, {});
      if (handler && reply->type == GST_RTSP_MESSAGE_RESPONSE) handler(reply);
      return GST_RTSP_OK;
    };
  };
  const GType type =
      g_type_register_static_simple(GST_TYPE_ELEMENT, "OcelliRtspReplies", sizeof(GstElementClass), describe,
                                    sizeof(GstElement), nullptr, GTypeFlags{});
  const GInterfaceInfo extension{implement, nullptr, nullptr};
  g_type_add_interface_static(type, GST_TYPE_RTSP_EXTENSION, &extension);
  return type;
}

// On its way from PAUSED to READY, rtspsrc 1.22 clears the number that it gives to events before it stops the
// thread that sends them, so a camera that begins or ends just then fails this assertion. No caller can order
// the two. The event keeps the number that it had, which nothing here reads.
void log_unless_harmless(const char* domain, GLogLevelFlags level, const char* text, gpointer) {
  if (!std::string_view(text).starts_with("gst_event_set_seqnum: assertion 'seqnum != GST_SEQNUM_INVALID'")) {
    g_log_default_handler(domain, level, text, nullptr);
  }
}

}  // namespace

void register_reply_extension() {
  static std::once_flag once;
  std::call_once(once, [] {
    gst::initialise();
    g_log_set_handler("GStreamer", G_LOG_LEVEL_CRITICAL, log_unless_harmless, nullptr);
    // These would pose as RealPlayer and Windows Media Player to every camera.
    for (const char* name : {"rtspreal", "rtspwms"}) {
      const gst::Owner<GstElementFactory> factory(gst_element_factory_find(name));
      if (factory) gst_plugin_feature_set_rank(GST_PLUGIN_FEATURE(factory.get()), GST_RANK_NONE);
    }
    gst_element_register(nullptr, "ocellirtspreplies", GST_RANK_PRIMARY, register_type());
  });
}

void on_next_reply(std::function<void(GstRTSPMessage*)> handler) {
  next_handler = std::move(handler);
}

}  // namespace ocelli

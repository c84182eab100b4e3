#include "pipeline/capture/rtsp/srtp.h"

namespace ocelli::rtsp {
namespace {

constexpr int max_senders = 64;  // each takes memory, and is given its key before it has proved itself

void start_stream(GstPad* inlet, const char* media_type) {
  GstSegment segment;
  gst_segment_init(&segment, GST_FORMAT_TIME);
  const gst::Owner<GstCaps> caps(gst_caps_new_empty_simple(media_type));
  gst_pad_send_event(inlet, gst_event_new_stream_start(media_type));
  gst_pad_send_event(inlet, gst_event_new_caps(caps.get()));
  gst_pad_send_event(inlet, gst_event_new_segment(&segment));
}

}  // namespace

Srtp::Srtp(SrtpKey cameras, const SrtpKey& ours) : key_(std::move(cameras)) {
  GstElement* decoder = graph_.add("srtpdec");
  const auto request = +[](GstElement*, guint ssrc, Srtp* self) { return self->key_for(ssrc); };
  g_signal_connect(decoder, "request-key", G_CALLBACK(request), this);
  rtp_.reset(gst_element_get_static_pad(decoder, "rtp_sink"));
  decrypted_.attach(gst::Owner<GstPad>(gst_element_get_static_pad(decoder, "rtp_src")).get());

  GstElement* encoder = graph_.add("srtpenc");
  g_object_set_property(G_OBJECT(encoder), "key",
                        gst_structure_get_value(gst_caps_get_structure(ours.caps.get(), 0), "srtp-key"));
  rtcp_.reset(gst_element_request_pad_simple(encoder, "rtcp_sink_0"));
  encrypted_.attach(gst::Owner<GstPad>(gst_element_get_static_pad(encoder, "rtcp_src_0")).get());

  graph_.start();
  start_stream(rtp_.get(), "application/x-srtp");
  start_stream(rtcp_.get(), "application/x-rtcp");
}

gst::Outlet::Handlers Srtp::keep_result() {
  return {.on_caps = [](GstCaps*) {},
          .on_buffer =
              [this](gst::Owner<GstBuffer> buffer) {
                result_.resize(gst_buffer_get_size(buffer.get()));
                gst_buffer_extract(buffer.get(), 0, result_.data(), result_.size());
                return GST_FLOW_OK;
              }};
}

GstCaps* Srtp::key_for(std::uint32_t ssrc) {
  if (senders_ == max_senders) return nullptr;
  ++senders_;
  GstCaps* caps = gst_caps_copy(key_.caps.get());
  if (const auto rollovers = key_.rollovers.find(ssrc); rollovers != key_.rollovers.end()) {
    gst_caps_set_simple(caps, "roc", G_TYPE_UINT, rollovers->second, nullptr);
  }
  return caps;
}

Packet Srtp::pass(GstPad* inlet, Packet packet) {
  result_.clear();
  gst_pad_chain(inlet, gst_buffer_new_memdup(packet.data(), packet.size()));
  return result_;
}

}  // namespace ocelli::rtsp

#include "pipeline/simulator/rtp_clip.h"

#include <gst/sdp/sdp.h>

#include <map>
#include <utility>

#include "pipeline/media/codec_traits.h"
#include "pipeline/media/gst/graph.h"
#include "pipeline/media/gst/pads.h"
#include "vision/error.h"

namespace ocelli {
namespace {

using Bytes = std::vector<std::uint8_t>;

const char* payloader_for(Codec codec) {
  if (const CodecTraits* traits = traits_of(codec)) return traits->payloader.name;
  throw Error(ErrorCode::invalid_argument, "a simulated camera sends " + codec_titles("or"));
}

void append_packet(Bytes& unit, GstBuffer* packet) {
  const std::size_t size = gst_buffer_get_size(packet);
  unit.insert(unit.end(), {'$', 0, static_cast<std::uint8_t>(size >> 8), static_cast<std::uint8_t>(size)});
  unit.resize(unit.size() + size);
  gst_buffer_extract(packet, 0, &unit[unit.size() - size], size);
}

std::string describe(const GstCaps* rtp) {
  GstSDPMedia* media = nullptr;
  gst_sdp_media_new(&media);
  gst_sdp_media_set_media_from_caps(rtp, media);
  gst_sdp_media_set_proto(media, "RTP/AVP");
  gst_sdp_media_add_attribute(media, "control", "video");
  const gst::Owner<char> text(gst_sdp_media_as_text(media));
  gst_sdp_media_free(media);
  return std::string("v=0\r\no=- 1 1 IN IP4 0.0.0.0\r\ns=Simulated camera\r\nc=IN IP4 0.0.0.0\r\nt=0 0\r\n") +
         text.get();
}

}  // namespace

RtpClip packetize(std::vector<AccessUnit> units, std::optional<MediaTime> length) {
  gst::Owner<GstCaps> rtp_caps;
  Bytes packets;
  gst::Outlet outlet("application/x-rtp", {[&](GstCaps* caps) { rtp_caps.reset(gst_caps_ref(caps)); },
                                           [&](gst::Owner<GstBuffer> packet) {
                                             append_packet(packets, packet.get());
                                             return GST_FLOW_OK;
                                           }});
  gst::Graph graph;  // after the outlet, so that it stops first
  GstElement* payloader = graph.add(payloader_for(Timeline(units).unit(0).format->codec));
  gst::Inlet inlet(payloader);
  outlet.attach(gst::source_pad(payloader).get());
  graph.start();

  std::shared_ptr<const StreamFormat> format;
  std::string description;
  const auto cut = [&](const AccessUnit& unit) {
    if (std::exchange(format, unit.format) != unit.format) {
      inlet.set_caps(gst::Owner<GstCaps>(gst_caps_from_string(format->description.c_str())).get());
    }
    packets.clear();
    if (inlet.push(gst::buffer_of(unit)) != GST_FLOW_OK || packets.empty()) {
      throw Error(ErrorCode::unsupported, "the clip has a frame that RTP cannot carry");
    }
    if (description.empty()) description = describe(rtp_caps.get());
    return std::make_shared<const Bytes>(packets);
  };
  // An idle camera repeats a few access units for minutes.
  std::map<const std::uint8_t*, std::shared_ptr<const Bytes>> known;
  for (AccessUnit& unit : units) {
    auto& kept = known[unit.bytes.data()];
    if (!kept) kept = cut(unit);
    unit.bytes = *kept;
    unit.owner = kept;
  }
  return {Timeline(std::move(units), length), description};
}

}  // namespace ocelli

#include "pipeline/simulator/rtp_clip.h"

#include <gst/sdp/sdp.h>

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

class Packetizer {
 public:
  explicit Packetizer(Codec codec) : payloader_(graph_.add(payloader_for(codec))), inlet_(payloader_) {
    outlet_.attach(gst::source_pad(payloader_).get());
    graph_.start();
  }
  ~Packetizer() { graph_.stop(); }

  void replace_bytes(AccessUnit& unit) {
    if (std::exchange(format_, unit.format) != unit.format) {
      inlet_.set_caps(gst::Owner<GstCaps>(gst_caps_from_string(format_->description.c_str())).get());
    }
    packets_.clear();
    if (inlet_.push(gst::buffer_of(unit)) != GST_FLOW_OK || packets_.empty()) {
      throw Error(ErrorCode::unsupported, "the clip has a frame that RTP cannot carry");
    }
    if (description_.empty()) description_ = describe(caps_.get());
    const auto kept = std::make_shared<const Bytes>(packets_);
    unit.bytes = *kept;
    unit.owner = kept;
  }

  const std::string& description() const { return description_; }

 private:
  gst::Graph graph_;
  GstElement* const payloader_;
  gst::Inlet inlet_;
  gst::Outlet outlet_{"application/x-rtp",
                      {[this](GstCaps* caps) { caps_.reset(gst_caps_ref(caps)); },
                       [this](gst::Owner<GstBuffer> packet) {
                         append_packet(packets_, packet.get());
                         return GST_FLOW_OK;
                       }}};
  std::shared_ptr<const StreamFormat> format_;
  gst::Owner<GstCaps> caps_;
  Bytes packets_;
  std::string description_;
};

}  // namespace

RtpClip packetize(std::vector<AccessUnit> units) {
  Packetizer packetizer(Timeline(units).unit(0).format->codec);
  for (AccessUnit& unit : units) packetizer.replace_bytes(unit);
  return {Timeline(std::move(units)), packetizer.description()};
}

}  // namespace ocelli

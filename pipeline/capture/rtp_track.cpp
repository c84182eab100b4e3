#include "pipeline/capture/rtp_track.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <array>

#include "pipeline/media/codec_traits.h"

namespace ocelli {
namespace {

constexpr int ticks_per_second = 90000;  // of every video format

const char* depayloader_for(const GstCaps* description) {
  const char* encoding = gst_structure_get_string(gst_caps_get_structure(description, 0), "encoding-name");
  const std::string name = absl::AsciiStrToLower(encoding ? encoding : "");
  const auto codec = std::ranges::find(codec_table(), name, &CodecTraits::rtp_encoding);
  return codec == codec_table().end() ? nullptr : codec->depayloader.name;
}

GstElement* add_depayloader(LiveGraph& live, const GstCaps* description) {
  GstElement* depayloader = live.graph().add(depayloader_for(description));
  live.deliver(gst::source_pad(depayloader).get());
  gst_element_sync_state_with_parent(depayloader);
  return depayloader;
}

}  // namespace

bool RtpTrack::takes(const GstCaps* description) {
  return depayloader_for(description) != nullptr;
}

RtpTrack::RtpTrack(LiveGraph& live, const GstCaps* description) : inlet_(add_depayloader(live, description)) {
  const gst::Owner<GstCaps> caps(gst_caps_copy(description));
  GstStructure* fields = gst_caps_get_structure(caps.get(), 0);
  gst_structure_set_name(fields, "application/x-rtp");
  gst_structure_set(fields, "clock-rate", G_TYPE_INT, ticks_per_second, nullptr);
  gst_structure_get_int(fields, "payload", &payload_type_);
  inlet_.set_caps(caps.get());
}

bool RtpTrack::push(gst::Owner<GstBuffer> packet) {
  alignas(std::uint32_t) std::array<std::uint8_t, 8> header{};
  const bool whole = gst_buffer_extract(packet.get(), 0, header.data(), header.size()) == header.size();
  if (!whole || (header[1] & 0x7F) != payload_type_) return true;

  const std::uint32_t timestamp = GST_READ_UINT32_BE(&header[4]);
  ticks_ = std::max<std::int64_t>(
      0, ticks_ + static_cast<std::int32_t>(timestamp - timestamp_.value_or(timestamp)));
  timestamp_ = timestamp;

  GstBuffer* timed = gst_buffer_make_writable(packet.release());
  GST_BUFFER_PTS(timed) = gst_util_uint64_scale_int(ticks_, GST_SECOND, ticks_per_second);
  GST_BUFFER_DTS(timed) = GST_CLOCK_TIME_NONE;
  return inlet_.push(gst::Owner<GstBuffer>(timed)) == GST_FLOW_OK;
}

}  // namespace ocelli

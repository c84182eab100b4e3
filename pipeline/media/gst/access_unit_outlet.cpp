#include "pipeline/media/gst/access_unit_outlet.h"

#include <gst/video/video-color.h>

#include "pipeline/media/bitstream.h"
#include "pipeline/media/codec_traits.h"
#include "vision/error.h"

namespace ocelli::gst {
namespace {

constexpr double assumed_fps = 25;  // for a stream with neither times nor a rate

class MappedBuffer {
 public:
  explicit MappedBuffer(Owner<GstBuffer> buffer) : buffer_(std::move(buffer)) {
    gst_buffer_map(buffer_.get(), &map_, GST_MAP_READ);
  }
  ~MappedBuffer() { gst_buffer_unmap(buffer_.get(), &map_); }

  GstBuffer* get() const { return buffer_.get(); }
  std::span<const std::uint8_t> bytes() const { return {map_.data, map_.size}; }

 private:
  Owner<GstBuffer> buffer_;
  GstMapInfo map_{};
};

// A stream of NAL units says it itself. Pictures in RGB are converted to the default.
Colorimetry colorimetry_of(Codec codec, const GstStructure* fields) {
  if (codec == Codec::mjpeg) return {.full_range = true};
  const char* const name = gst_structure_get_string(fields, "colorimetry");
  GstVideoColorimetry given{};
  if (!name || !gst_video_colorimetry_from_string(&given, name) || given.matrix == GST_VIDEO_COLOR_MATRIX_RGB)
    return {};
  return {given.range == GST_VIDEO_COLOR_RANGE_0_255, given.matrix == GST_VIDEO_COLOR_MATRIX_BT709};
}

// For a codec that has no traits; null if it needs none.
const char* other_parser(const GstCaps* caps) {
  const std::string_view type = media_type(caps);
  if (type.empty()) return nullptr;
  const GstStructure* fields = gst_caps_get_structure(caps, 0);
  // A stream with a size comes from a container that keeps pictures apart.
  if (gst_structure_has_field(fields, "width")) return nullptr;
  if (type == "video/x-h263") return "h263parse";
  if (type == "video/x-vp9") return "vp9parse";
  if (type != "video/mpeg") return nullptr;
  int version = 0;
  gst_structure_get_int(fields, "mpegversion", &version);
  return version == 4 ? "mpeg4videoparse" : "mpegvideoparse";
}

// Adds what cuts the stream into whole pictures, and returns its last element; null if it comes that way.
GstElement* add_parser(Graph& graph, GstPad* source) {
  const Owner<GstCaps> caps(gst_pad_query_caps(source, nullptr));
  const std::string type(media_type(caps.get()));
  const CodecTraits* codec = traits_of_media_type(type);
  GstElement* first = nullptr;
  GstElement* last = nullptr;
  if (codec && codec->parser.name) {
    first = graph.add(codec->parser.name);
    last = graph.add("capsfilter");
    gst_util_set_object_arg(G_OBJECT(last), "caps", (type + ',' + codec->parsed_form).c_str());
    link(first, last);
  } else if (const char* parser = other_parser(caps.get())) {
    first = last = graph.add(parser);
  } else {
    return nullptr;
  }
  gst_element_sync_state_with_parent(last);
  gst_element_sync_state_with_parent(first);
  gst_pad_link(source, sink_pad(first).get());
  return last;
}

}  // namespace

AccessUnitOutlet::AccessUnitOutlet(Handlers handlers, Timing timing, nal::Pace pace)
    : handlers_(std::move(handlers)),
      timing_(timing),
      pace_(pace),
      outlet_("ANY",
              {[this](GstCaps* caps) { set_caps(caps); },
               [this](Owner<GstBuffer> buffer) { return receive(std::move(buffer)); }, [this] { end(); }}) {}

void AccessUnitOutlet::attach(Graph& graph, GstPad* source) {
  GstElement* parser = add_parser(graph, source);
  const bool linked = outlet_.attach(parser ? source_pad(parser).get() : source);
  if (!linked || !gst_pad_is_linked(source)) {
    throw Error(ErrorCode::unsupported, "the video is in a form that GStreamer cannot parse");
  }
}

void AccessUnitOutlet::expect_gap(int packets) {
  constexpr int held_upstream = 3;  // by the demuxer and the parser
  lost_packets_ = doubtful_buffers_ > 0 ? std::max(lost_packets_, packets) : packets;
  doubtful_buffers_ = held_upstream + 1;
}

std::optional<MediaTime> AccessUnitOutlet::duration() const {
  gint64 duration = 0;
  if (!gst_pad_peer_query_duration(outlet_.pad(), GST_FORMAT_TIME, &duration) || duration <= 0) {
    return std::nullopt;
  }
  return std::chrono::round<MediaTime>(std::chrono::nanoseconds(duration));
}

void AccessUnitOutlet::end() {
  if (assembler_) assembler_->flush();
  if (handlers_.on_end) handlers_.on_end();
}

void AccessUnitOutlet::set_caps(GstCaps* caps) {
  const GstStructure* fields = gst_caps_get_structure(caps, 0);
  const CodecTraits* codec = traits_of_media_type(media_type(caps));
  StreamFormat format{.codec = codec ? codec->codec : Codec::other,
                      .description = Owner<char>(gst_caps_to_string(caps)).get()};
  gst_structure_get_int(fields, "width", &format.size.width);
  gst_structure_get_int(fields, "height", &format.size.height);
  int frames = 0;
  int seconds = 1;
  if (gst_structure_get_fraction(fields, "framerate", &frames, &seconds)) {
    format.declared_fps = static_cast<double>(frames) / seconds;
  }
  format.colorimetry = colorimetry_of(format.codec, fields);
  intra_only_ = codec ? codec->intra_only : media_type(caps) == "video/x-raw";
  if (codec && codec->nal_syntax && !assembler_) {
    assembler_.emplace(
        *codec->nal_syntax, [this](AccessUnit unit, bool after_gap) { pass_on(std::move(unit), after_gap); },
        pace_);
  }
  caps_.reset(gst_caps_ref(caps));
  if (!announced_ || *announced_ != format) announced_ = std::make_shared<StreamFormat>(std::move(format));
}

// Nothing upstream reads a JPEG, so its size is missing from the caps, or stale.
void AccessUnitOutlet::follow_jpeg_size(std::span<const std::uint8_t> bytes) {
  const auto size = jpeg_size(bytes);
  if (!size || *size == announced_->size) return;
  const Owner<GstCaps> caps(gst_caps_copy(caps_.get()));
  gst_caps_set_simple(caps.get(), "width", G_TYPE_INT, size->width, "height", G_TYPE_INT, size->height,
                      nullptr);
  set_caps(caps.get());
}

MediaTime AccessUnitOutlet::time_of(GstBuffer* buffer, Instant arrival) {
  if (timing_ == Timing::arrival) {
    if (!first_arrival_) first_arrival_ = arrival;
    return std::chrono::round<MediaTime>(arrival - *first_arrival_);
  }
  std::optional<MediaTime> time;
  if (timing_ == Timing::presentation) time = outlet_.position(GST_BUFFER_PTS(buffer));
  if (!time) time = outlet_.position(GST_BUFFER_DTS(buffer));
  if (!time && previous_time_) {
    const double fps = announced_->declared_fps > 0 ? announced_->declared_fps : assumed_fps;
    time = *previous_time_ + std::chrono::round<MediaTime>(Seconds(1 / fps));
  }
  previous_time_ = time.value_or(MediaTime{});
  return *previous_time_;
}

// A container knows the rate better than the stream inside it does.
void AccessUnitOutlet::pass_on(AccessUnit unit, bool after_gap) {
  if (unit.keyframe || !format_) {
    StreamFormat format = *unit.format;
    format.declared_fps = announced_->declared_fps;
    if (announced_->size == format.size) format.description = announced_->description;
    if (!format_ || *format_ != format) format_ = std::make_shared<StreamFormat>(std::move(format));
  }
  unit.format = format_;
  flowing_ = handlers_.on_access_unit(std::move(unit), after_gap);
}

GstFlowReturn AccessUnitOutlet::receive(Owner<GstBuffer> buffer) {
  if (!announced_) return GST_FLOW_NOT_NEGOTIATED;
  if (gst_buffer_get_size(buffer.get()) == 0) return GST_FLOW_OK;
  const auto mapped = std::make_shared<const MappedBuffer>(std::move(buffer));

  AccessUnit unit{.bytes = mapped->bytes(), .owner = mapped, .arrival = std::chrono::steady_clock::now()};
  if (assembler_) {
    if (GST_BUFFER_IS_DISCONT(mapped->get())) assembler_->gap();
    if (doubtful_buffers_ > 0) {
      --doubtful_buffers_;
      assembler_->gap(lost_packets_);
    }
    assembler_->add(unit.bytes, {time_of(mapped->get(), unit.arrival), unit.arrival});
    assembler_->end_picture();
    return flowing_ ? GST_FLOW_OK : GST_FLOW_FLUSHING;
  }
  if (announced_->codec == Codec::mjpeg) follow_jpeg_size(unit.bytes);
  if (announced_->size.pixels() == 0) return GST_FLOW_OK;  // nothing can decode it yet

  unit.keyframe = intra_only_ || !GST_BUFFER_FLAG_IS_SET(mapped->get(), GST_BUFFER_FLAG_DELTA_UNIT);
  unit.disposable = intra_only_;
  if (unit.keyframe || !format_) format_ = announced_;
  unit.format = format_;
  unit.time = time_of(mapped->get(), unit.arrival);
  return handlers_.on_access_unit(std::move(unit), GST_BUFFER_IS_DISCONT(mapped->get())) ? GST_FLOW_OK
                                                                                         : GST_FLOW_FLUSHING;
}

}  // namespace ocelli::gst

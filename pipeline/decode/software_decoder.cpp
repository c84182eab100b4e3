#include "pipeline/decode/software_decoder.h"

#include <fmt/core.h>
#include <gst/video/gstvideodecoder.h>

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "pipeline/decode/nv12_copier.h"
#include "pipeline/decode/picture_pool.h"
#include "pipeline/media/bitstream.h"
#include "pipeline/media/codec_traits.h"
#include "pipeline/media/gst/decoder_settings.h"
#include "pipeline/media/gst/graph.h"
#include "pipeline/media/gst/pads.h"
#include "pipeline/media/picture_limit.h"
#include "vision/error.h"
#include "vision/picture_times.h"

namespace ocelli {
namespace {

// Plugins whose decoders run on the CPU and deliver on the thread that feeds them, best first.
constexpr std::array<std::string_view, 4> software_plugins = {"jpeg", "libav", "vpx", "aom"};

// An access unit's number rides to its picture as a reference timestamp. A plain timestamp would not do:
// decoders rewrite those that run backwards.
GstCaps* unit_numbering() {
  static GstCaps* const caps = gst_caps_new_empty_simple("timestamp/x-ocelli-unit");
  return caps;
}

gst::Owner<GstCaps> caps_of(const StreamFormat& format) {
  gst::initialise();
  gst::Owner<GstCaps> caps(gst_caps_from_string(format.description.c_str()));
  if (!caps || !gst_caps_is_fixed(caps.get())) {
    throw Error(ErrorCode::unsupported, "the stream does not say what its format is");
  }
  if (format.codec == Codec::mjpeg) gst_caps_set_simple(caps.get(), "parsed", G_TYPE_BOOLEAN, TRUE, nullptr);
  return caps;
}

std::string decoder_for(const GstCaps* caps) {
  const std::string_view type = gst::media_type(caps);
  if (type == "video/x-raw") return "identity";

  static GList* const decoders =
      g_list_sort(gst_element_factory_list_get_elements(GST_ELEMENT_FACTORY_TYPE_DECODER, GST_RANK_MARGINAL),
                  gst_plugin_feature_rank_compare_func);
  for (const std::string_view plugin : software_plugins) {
    for (const GList* item = decoders; item; item = item->next) {
      auto* factory = static_cast<GstElementFactory*>(item->data);
      const char* home = gst_plugin_feature_get_plugin_name(GST_PLUGIN_FEATURE(factory));
      if (home && home == plugin && gst_element_factory_can_sink_all_caps(factory, caps)) {
        return GST_OBJECT_NAME(factory);
      }
    }
  }
  throw Error(
      ErrorCode::unsupported,
      fmt::format("no software decoder takes this {} stream: is gstreamer1.0-libav installed?", type));
}

GstElement* add_decoder(gst::Graph& graph, const StreamFormat& format, Reordering reordering) {
  require_supported_size(format.size);
  GstElement* decoder = graph.add(decoder_for(caps_of(format).get()).c_str());
  gst::decode_on_callers_thread(decoder, reordering == Reordering::as_allowed && !format.reorder_frames);
  if (GST_IS_VIDEO_DECODER(decoder)) gst_video_decoder_set_max_errors(GST_VIDEO_DECODER(decoder), 0);
  return decoder;
}

class HostPicture final : public DecodedPicture {
 public:
  HostPicture(Nv12Copier& copier, GstBuffer* buffer, MediaTime time)
      : copier_(copier), buffer_(buffer), time_(time) {}

  FrameLayout layout() const override { return copier_.layout(); }
  MediaTime time() const override { return time_; }
  void copy_to(MutableFrameView to) const override { copier_.copy(buffer_, to); }

 private:
  Nv12Copier& copier_;
  GstBuffer* buffer_;
  MediaTime time_;
};

class SoftwareDecoder final : public Decoder {
 public:
  SoftwareDecoder(const StreamFormat& format, Reordering reordering)
      : element_(add_decoder(graph_, format, reordering)), inlet_(element_) {
    gst_pad_add_probe(
        gst::source_pad(element_).get(),
        static_cast<GstPadProbeType>(GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM | GST_PAD_PROBE_TYPE_PUSH),
        &SoftwareDecoder::on_query, this, nullptr);
    if (!outlet_.attach(gst::source_pad(element_).get()) || !graph_.start()) {
      throw Error(ErrorCode::unsupported, "the software decoder does not start");
    }
  }
  ~SoftwareDecoder() override { graph_.stop(); }

  Memory memory() const override { return Memory::host; }

  void decode(const AccessUnit& unit, const PictureHandler& handler) override {
    if (unit.bytes.empty()) throw Error(ErrorCode::damaged, "an access unit is empty");
    if (unit.format != format_) {
      set_format(unit.format);
      deliver(handler);  // what that brought out, before it is overwritten
      decodes_in_place_ = cropped_only_below(unit);
    }

    const std::uint64_t number = times_.add(unit.time);
    GstFlowReturn flow = push(unit, number);
    // Where H.264 starts without an IDR picture, libav makes up the reference frames before it, and its
    // element loses track of the picture after a few of them. Each try gets further.
    const int tries = unit.keyframe && format_->codec == Codec::h264 ? format_->reference_frames : 0;
    for (int i = 1; i < tries && flow != GST_FLOW_OK; ++i) flow = push(unit, number);
    deliver(handler);
    if (flow != GST_FLOW_OK || (unit.keyframe && was_ignored(number))) {
      times_.forget(number);
      throw Error(ErrorCode::damaged, "an access unit cannot be decoded");
    }
  }

  void flush(const PictureHandler& handler) override {
    if (!format_) return;
    inlet_.end();
    inlet_.flush();
    deliver(handler);
    times_.clear();
  }

 private:
  struct Output {
    gst::Owner<GstBuffer> buffer;
    gst::Owner<GstCaps> caps;
  };

  GstFlowReturn push(const AccessUnit& unit, std::uint64_t number) {
    gst::Owner<GstBuffer> buffer = gst::buffer_of(unit);
    gst_buffer_add_reference_timestamp_meta(buffer.get(), unit_numbering(), number, GST_CLOCK_TIME_NONE);
    return inlet_.push(std::move(buffer));
  }

  static GstPadProbeReturn on_query(GstPad*, GstPadProbeInfo* info, gpointer self) {
    GstQuery* const query = GST_PAD_PROBE_INFO_QUERY(info);
    if (GST_QUERY_TYPE(query) == GST_QUERY_ALLOCATION &&
        static_cast<SoftwareDecoder*>(self)->decodes_in_place_)
      offer_picture_pool(query);
    return GST_PAD_PROBE_OK;
  }

  void set_format(const std::shared_ptr<const StreamFormat>& format) {
    require_supported_size(format->size);
    if (!inlet_.set_caps(caps_of(*format).get())) {
      throw Error(ErrorCode::unsupported, "the stream changed to a format that its decoder does not take");
    }
    format_ = format;
  }

  // libav's elements report no error for an access unit that they cannot decode; they only never start its
  // picture.
  bool was_ignored(std::uint64_t number) const {
    const CodecTraits* codec = traits_of(format_->codec);
    if (!codec || codec->intra_only) return false;
    GList* frames = gst_video_decoder_get_frames(GST_VIDEO_DECODER(element_));
    const GList* newest = g_list_last(frames);
    auto* frame = newest ? static_cast<GstVideoCodecFrame*>(newest->data) : nullptr;
    const bool ignored =
        frame && GST_VIDEO_CODEC_FRAME_IS_DECODE_ONLY(frame) &&
        gst_buffer_get_reference_timestamp_meta(frame->input_buffer, unit_numbering())->timestamp == number;
    g_list_free_full(
        frames, [](gpointer each) { gst_video_codec_frame_unref(static_cast<GstVideoCodecFrame*>(each)); });
    return ignored;
  }

  // Pictures are offered once the element has returned, so that nothing is thrown through it.
  void deliver(const PictureHandler& handler) {
    for (Output& output : std::exchange(outputs_, {})) {
      if (output.caps != copier_caps_) {
        copier_ = std::make_unique<Nv12Copier>(output.caps.get());
        copier_caps_ = std::move(output.caps);
      }
      const auto* number = gst_buffer_get_reference_timestamp_meta(output.buffer.get(), unit_numbering());
      const MediaTime time = number ? times_.take(number->timestamp) : times_.latest();
      handler(HostPicture(*copier_, output.buffer.get(), time));
    }
  }

  GstFlowReturn keep(gst::Owner<GstBuffer> buffer) {
    if (!output_caps_) return GST_FLOW_NOT_NEGOTIATED;
    outputs_.push_back({std::move(buffer), gst::Owner<GstCaps>(gst_caps_ref(output_caps_.get()))});
    return GST_FLOW_OK;
  }

  gst::Graph graph_;
  GstElement* const element_;
  gst::Inlet inlet_;
  gst::Outlet outlet_{"video/x-raw",
                      {[this](GstCaps* caps) { output_caps_.reset(gst_caps_ref(caps)); },
                       [this](gst::Owner<GstBuffer> buffer) { return keep(std::move(buffer)); }},
                      gst::Outlet::Strides::any};

  std::shared_ptr<const StreamFormat> format_;
  bool decodes_in_place_ = false;
  PictureTimes times_;
  gst::Owner<GstCaps> output_caps_;
  std::vector<Output> outputs_;
  gst::Owner<GstCaps> copier_caps_;
  std::unique_ptr<Nv12Copier> copier_;
};

}  // namespace

std::unique_ptr<Decoder> open_software_decoder(const StreamFormat& format, Reordering reordering) {
  return std::make_unique<SoftwareDecoder>(format, reordering);
}

}  // namespace ocelli

#include "pipeline/media/gst/encoding_stage.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <opencv2/imgproc.hpp>

#include "pipeline/media/codec_traits.h"
#include "pipeline/media/frame_mats.h"
#include "pipeline/media/reorder_hint.h"
#include "pipeline/media/sensor_noise.h"
#include "vision/error.h"

namespace ocelli::gst {
namespace {

constexpr int jpeg_block = 16;  // jpegenc reads whole blocks, past the end of the last row too
constexpr int no_colour = 128;

GstElement* add_encoder(Graph& graph, const EncoderOptions& options) {
  const StreamInfo& profile = options.profile;
  const CodecTraits* codec = traits_of(profile.codec);
  if (!codec || profile.size.width < 1 || profile.size.height < 1 || !(profile.fps > 0) ||
      (profile.interlaced && profile.codec != Codec::h264)) {
    throw Error(ErrorCode::invalid_argument, fmt::format("cannot encode {}", to_string(profile)));
  }
  GstElement* encoder = graph.add(codec->encoder.name);
  if (!codec->encoder_properties) return encoder;
  for (const auto& [name, value] : codec->encoder_properties(options)) {
    gst_util_set_object_arg(G_OBJECT(encoder), name, value.c_str());
  }
  return encoder;
}

GstPadProbeReturn drop_reorder_hint(GstPad*, GstPadProbeInfo* probe, gpointer) {
  if (GST_BUFFER_FLAG_IS_SET(probe->data, GST_BUFFER_FLAG_DELTA_UNIT)) return GST_PAD_PROBE_OK;
  GstBuffer* keyframe = gst_buffer_make_writable(GST_BUFFER(probe->data));
  GstMapInfo map;
  gst_buffer_map(keyframe, &map, GST_MAP_READ);
  const auto bytes = without_reorder_hint({map.data, map.size});
  gst_buffer_unmap(keyframe, &map);
  gst_buffer_replace_all_memory(keyframe, gst_allocator_alloc(nullptr, bytes.size(), nullptr));
  gst_buffer_fill(keyframe, 0, bytes.data(), bytes.size());
  probe->data = keyframe;
  return GST_PAD_PROBE_OK;
}

// Returns the last element.
GstElement* add_rewriting(Graph& graph, GstElement* encoder, const EncoderOptions& options) {
  if (options.profile.codec != Codec::h264 || options.reorder_hint) return encoder;
  // In any other form, the parameter sets would travel in the caps.
  GstElement* annex_b = graph.add("capsfilter");
  gst_util_set_object_arg(G_OBJECT(annex_b), "caps", "video/x-h264,stream-format=byte-stream");
  link(encoder, annex_b);
  gst_pad_add_probe(source_pad(annex_b).get(), GST_PAD_PROBE_TYPE_BUFFER, drop_reorder_hint, nullptr,
                    nullptr);
  return annex_b;
}

// Every encoder takes planes.
GstVideoFormat planar_format(const StreamInfo& profile) {
  std::string name = profile.chroma == Chroma::yuv444 ? "Y444" : "I420";
  if (profile.chroma == Chroma::yuv422) name = profile.bit_depth > 8 ? "I422" : "Y42B";
  if (profile.bit_depth > 8) name += fmt::format("_{}LE", profile.bit_depth);
  const GstVideoFormat format = gst_video_format_from_string(name.c_str());
  if (format == GST_VIDEO_FORMAT_UNKNOWN) {
    throw Error(ErrorCode::unsupported, fmt::format("cannot encode {}", to_string(profile)));
  }
  return format;
}

// Scales `from` to `size`, and repeats its last row and column to fill `to`.
void fit(cv::Mat from, Size size, cv::Mat& to) {
  if (from.cols != size.width || from.rows != size.height) {
    cv::resize(from, from, {size.width, size.height}, 0, 0,
               size.width < from.cols ? cv::INTER_AREA : cv::INTER_LINEAR);
  }
  cv::copyMakeBorder(from, to, 0, to.rows - from.rows, 0, to.cols - from.cols, cv::BORDER_REPLICATE);
}

}  // namespace

EncodingStage::EncodingStage(Graph& graph, const EncoderOptions& options)
    : profile_(options.profile),
      encoder_(add_encoder(graph, options)),
      last_(add_rewriting(graph, encoder_, options)),
      inlet_(encoder_) {
  const int multiple = profile_.codec == Codec::mjpeg ? 1 : 2;
  gst_video_info_set_format(&info_, planar_format(profile_), round_up(profile_.size.width, multiple),
                            round_up(profile_.size.height, multiple));
  if (profile_.interlaced) info_.interlace_mode = GST_VIDEO_INTERLACE_MODE_INTERLEAVED;
  if (const auto& colours = options.colorimetry) {
    gst_video_colorimetry_from_string(
        &info_.colorimetry, colours->bt709 ? GST_VIDEO_COLORIMETRY_BT709 : GST_VIDEO_COLORIMETRY_BT601);
    if (colours->full_range) info_.colorimetry.range = GST_VIDEO_COLOR_RANGE_0_255;
  }
  gst_util_double_to_fraction(profile_.fps, &info_.fps_n, &info_.fps_d);
  if (options.noise > 0)
    noise_ = std::make_unique<SensorNoise>(Size{info_.width, info_.height}, options.noise);
}

EncodingStage::~EncodingStage() = default;

bool EncodingStage::push(FrameView frame, MediaTime time) {
  if (!has_caps_) has_caps_ = inlet_.set_caps(Owner<GstCaps>(gst_video_info_to_caps(&info_)).get());
  if (!has_caps_) throw Error(ErrorCode::unsupported, fmt::format("cannot encode {}", to_string(profile_)));

  Owner<GstBuffer> buffer = planar_copy(frame);
  GST_BUFFER_PTS(buffer.get()) = clock_time(time);
  GST_BUFFER_DURATION(buffer.get()) = gst_util_uint64_scale_int(GST_SECOND, info_.fps_d, info_.fps_n);
  return inlet_.push(std::move(buffer)) == GST_FLOW_OK;
}

Owner<GstBuffer> EncodingStage::planar_copy(FrameView frame) {
  const auto size_of = [&](int i) {
    return cv::Size(GST_VIDEO_INFO_COMP_WIDTH(&info_, i), GST_VIDEO_INFO_COMP_HEIGHT(&info_, i));
  };
  std::array<cv::Mat, 3> planes{cv::Mat(size_of(0), CV_8UC1)};
  fit(luma_mat(frame), profile_.size, planes[0]);
  if (noise_) noise_->add_to(planes[0]);
  cv::Mat colours(size_of(1), CV_8UC2, cv::Scalar::all(no_colour));
  if (frame.layout.format == PixelFormat::nv12) fit(chroma_mat(frame), {colours.cols, colours.rows}, colours);
  cv::split(colours, &planes[1]);

  GstAllocationParams padded{.flags = GST_MEMORY_FLAG_ZERO_PADDED, .padding = jpeg_block};
  Owner<GstBuffer> buffer(gst_buffer_new_allocate(nullptr, info_.size, &padded));
  GstMapInfo map;
  gst_buffer_map(buffer.get(), &map, GST_MAP_WRITE);
  std::fill_n(map.data, map.size, no_colour);  // between the rows
  const int type = profile_.bit_depth > 8 ? CV_16UC1 : CV_8UC1;
  for (int i = 0; i < std::ssize(planes); ++i) {
    planes[i].convertTo(cv::Mat(size_of(i), type, map.data + info_.offset[i], info_.stride[i]), type,
                        1 << (profile_.bit_depth - 8));
  }
  gst_buffer_unmap(buffer.get(), &map);
  return buffer;
}

}  // namespace ocelli::gst

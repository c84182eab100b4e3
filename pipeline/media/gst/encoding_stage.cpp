#include "pipeline/media/gst/encoding_stage.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <opencv2/imgproc.hpp>

#include "pipeline/media/codec_traits.h"
#include "pipeline/media/frame_mats.h"
#include "vision/error.h"
#include "vision/host.h"

namespace ocelli::gst {
namespace {

constexpr int jpeg_block = 16;  // jpegenc reads whole blocks, past the end of the last row too

GstElement* add_encoder(Graph& graph, const EncoderOptions& options) {
  const StreamInfo& profile = options.profile;
  const CodecTraits* codec = traits_of(profile.codec);
  if (!codec || profile.size.width < 1 || profile.size.height < 1 || !(profile.fps > 0)) {
    throw Error(ErrorCode::invalid_argument, fmt::format("cannot encode {}", to_string(profile)));
  }
  GstElement* encoder = graph.add(codec->encoder.name);
  if (!codec->encoder_properties) return encoder;

  const EncoderTargets targets{
      .kilobits_per_second = std::min<std::int64_t>(bit_rate(profile) / 1000, 100'000),
      .keyframe_interval = options.keyframe_interval > 0
                               ? options.keyframe_interval
                               : std::max(1, static_cast<int>(std::lround(2 * profile.fps))),
      .b_frames = options.b_frames,
      .reference_frames = options.reference_frames,
      // Rate control over several threads is not repeatable, and small pictures gain little from them.
      .threads = profile.size.pixels() <= Size{640, 480}.pixels() ? 1 : host_threads()};
  for (const auto& [name, value] : codec->encoder_properties(targets)) {
    gst_util_set_object_arg(G_OBJECT(encoder), name, value.c_str());
  }
  return encoder;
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
    : profile_(options.profile), encoder_(add_encoder(graph, options)), inlet_(encoder_) {
  const int multiple = profile_.codec == Codec::mjpeg ? 1 : 2;
  gst_video_info_set_format(&info_, GST_VIDEO_FORMAT_I420, round_up(profile_.size.width, multiple),
                            round_up(profile_.size.height, multiple));
  gst_util_double_to_fraction(profile_.fps, &info_.fps_n, &info_.fps_d);
}

bool EncodingStage::push(FrameView frame, MediaTime time) {
  if (!has_caps_) has_caps_ = inlet_.set_caps(Owner<GstCaps>(gst_video_info_to_caps(&info_)).get());
  if (!has_caps_) throw Error(ErrorCode::unsupported, fmt::format("cannot encode {}", to_string(profile_)));

  Owner<GstBuffer> buffer = planar_copy(frame);
  GST_BUFFER_PTS(buffer.get()) = clock_time(time);
  GST_BUFFER_DURATION(buffer.get()) = gst_util_uint64_scale_int(GST_SECOND, info_.fps_d, info_.fps_n);
  return inlet_.push(std::move(buffer)) == GST_FLOW_OK;
}

// I420 is the one layout that every encoder takes.
Owner<GstBuffer> EncodingStage::planar_copy(FrameView frame) const {
  GstAllocationParams padded{.flags = GST_MEMORY_FLAG_ZERO_PADDED, .padding = jpeg_block};
  Owner<GstBuffer> buffer(gst_buffer_new_allocate(nullptr, info_.size, &padded));
  GstMapInfo map;
  gst_buffer_map(buffer.get(), &map, GST_MAP_WRITE);
  std::fill_n(map.data, map.size, 128);  // no colour
  const auto plane = [&](int i) {
    return cv::Mat(GST_VIDEO_INFO_COMP_HEIGHT(&info_, i), GST_VIDEO_INFO_COMP_WIDTH(&info_, i), CV_8UC1,
                   map.data + info_.offset[i], info_.stride[i]);
  };
  cv::Mat luma = plane(0);
  fit(luma_mat(frame), profile_.size, luma);
  if (frame.layout.format == PixelFormat::nv12) {
    std::array<cv::Mat, 2> colours{plane(1), plane(2)};
    cv::Mat interleaved(colours[0].size(), CV_8UC2);
    fit(chroma_mat(frame), {interleaved.cols, interleaved.rows}, interleaved);
    cv::split(interleaved, colours.data());
  }
  gst_buffer_unmap(buffer.get(), &map);
  return buffer;
}

}  // namespace ocelli::gst

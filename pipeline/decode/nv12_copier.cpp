#include "pipeline/decode/nv12_copier.h"

#include <fmt/core.h>

#include <array>
#include <opencv2/core.hpp>

#include "pipeline/media/frame_mats.h"
#include "pipeline/media/picture_limit.h"
#include "vision/error.h"

namespace ocelli {
namespace {

cv::Mat plane_of(const GstVideoFrame& frame, int plane) {
  return {GST_VIDEO_FRAME_COMP_HEIGHT(&frame, plane), GST_VIDEO_FRAME_COMP_WIDTH(&frame, plane), CV_8UC1,
          frame.data[plane], static_cast<std::size_t>(frame.info.stride[plane])};
}

void interleave(const GstVideoFrame& from, MutableFrameView to) {
  plane_of(from, 0).copyTo(luma_mat(to));
  const std::array colours{plane_of(from, 1), plane_of(from, 2)};
  cv::merge(colours.data(), colours.size(), chroma_mat(to));
}

}  // namespace

Nv12Copier::Nv12Copier(const GstCaps* caps) {
  if (!gst_video_info_from_caps(&from_, caps)) {
    throw Error(ErrorCode::unsupported, "the pictures are in an unknown pixel format");
  }
  require_supported_size(layout().size);
  if (GST_VIDEO_INFO_FORMAT(&from_) == GST_VIDEO_FORMAT_I420) return;

  gst_video_info_set_interlaced_format(&to_, GST_VIDEO_FORMAT_NV12, from_.interlace_mode, from_.width,
                                       from_.height);
  to_.fps_n = from_.fps_n;
  to_.fps_d = from_.fps_d;
  to_.stride[0] = to_.stride[1] = static_cast<int>(layout().pitch_bytes());
  to_.offset[1] = layout().luma_bytes();
  to_.size = layout().bytes();
  const bool rgb = GST_VIDEO_INFO_IS_RGB(&from_);
  if (rgb) gst_video_colorimetry_from_string(&to_.colorimetry, GST_VIDEO_COLORIMETRY_BT601);
  if (GST_VIDEO_INFO_IS_YUV(&from_)) to_.colorimetry = from_.colorimetry;
  to_.chroma_site = from_.chroma_site;

  GstStructure* options =
      gst_structure_new("options", GST_VIDEO_CONVERTER_OPT_MATRIX_MODE, GST_TYPE_VIDEO_MATRIX_MODE,
                        rgb ? GST_VIDEO_MATRIX_MODE_FULL : GST_VIDEO_MATRIX_MODE_NONE,
                        GST_VIDEO_CONVERTER_OPT_DITHER_METHOD, GST_TYPE_VIDEO_DITHER_METHOD,
                        GST_VIDEO_DITHER_NONE, GST_VIDEO_CONVERTER_OPT_THREADS, G_TYPE_UINT, 1U, nullptr);
  converter_.reset(gst_video_converter_new(&from_, &to_, options));
  if (!converter_) {
    throw Error(ErrorCode::unsupported,
                fmt::format("cannot convert {} pictures", GST_VIDEO_INFO_NAME(&from_)));
  }
}

void Nv12Copier::copy(GstBuffer* picture, MutableFrameView to) {
  GstVideoFrame from;
  const bool whole = gst_buffer_get_video_meta(picture) || gst_buffer_get_size(picture) >= from_.size;
  if (!whole || !gst_video_frame_map(&from, &from_, picture, GST_MAP_READ)) {
    throw Error(ErrorCode::damaged, "a picture is incomplete");
  }
  if (converter_) {
    convert(from, to);
  } else {
    interleave(from, to);
  }
  gst_video_frame_unmap(&from);
}

void Nv12Copier::convert(const GstVideoFrame& from, MutableFrameView to) {
  GstVideoFrame slot{.info = to_, .flags = from.flags, .data = {to.luma(), to.chroma()}};
  gst_video_converter_frame(converter_.get(), &from, &slot);
}

}  // namespace ocelli

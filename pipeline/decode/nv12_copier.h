#pragma once

#include <gst/video/video.h>

#include "pipeline/media/gst/owner.h"
#include "vision/decoder.h"

namespace ocelli {

// Copies pictures of one raw format into NV12 in a single pass, leaving the range of luma as it is. One
// thread at a time.
class Nv12Copier {
 public:
  // Throws `unsupported` for what is not raw video, or is too large.
  explicit Nv12Copier(const GstCaps* caps);

  FrameLayout layout() const { return {{from_.width, from_.height}}; }
  // Throws `damaged` for a buffer that is too small.
  void copy(GstBuffer* picture, MutableFrameView to);

 private:
  struct FreeConverter {
    void operator()(GstVideoConverter* converter) const { gst_video_converter_free(converter); }
  };

  void convert(const GstVideoFrame& from, MutableFrameView to);

  GstVideoInfo from_{};
  GstVideoInfo to_{};
  std::unique_ptr<GstVideoConverter, FreeConverter> converter_;  // null where planes are only copied
};

}  // namespace ocelli

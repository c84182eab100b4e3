#pragma once

#include <gst/video/video-info.h>

#include "pipeline/media/encoder.h"
#include "pipeline/media/gst/graph.h"
#include "pipeline/media/gst/pads.h"

namespace ocelli::gst {

// The start of a graph that encodes frames, on the caller's thread. One thread at a time.
class EncodingStage {
 public:
  // Throws `unsupported` without the encoder.
  EncodingStage(Graph& graph, const EncoderOptions& options);

  GstElement* encoder() const { return encoder_; }

  // The graph has been started, and `time` is not negative. False if the graph has failed.
  bool push(FrameView frame, MediaTime time);
  void end() { inlet_.end(); }

 private:
  Owner<GstBuffer> planar_copy(FrameView frame) const;

  const StreamInfo profile_;
  GstElement* const encoder_;
  Inlet inlet_;
  GstVideoInfo info_{};
  bool has_caps_ = false;
};

}  // namespace ocelli::gst

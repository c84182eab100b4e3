#pragma once

#include <gst/video/video-info.h>

#include <memory>

#include "pipeline/media/encoder.h"
#include "pipeline/media/gst/graph.h"
#include "pipeline/media/gst/pads.h"

namespace ocelli {
class SensorNoise;
}

namespace ocelli::gst {

// The start of a graph that encodes frames, on the caller's thread. One thread at a time.
class EncodingStage {
 public:
  // Throws `unsupported` without the encoder.
  EncodingStage(Graph& graph, const EncoderOptions& options);
  ~EncodingStage();

  // Its last element, which gives the coded stream.
  GstElement* encoder() const { return last_; }

  // The graph has been started, and `time` is not negative. False if the graph has failed.
  bool push(FrameView frame, MediaTime time);
  void end() { inlet_.end(); }

 private:
  Owner<GstBuffer> planar_copy(FrameView frame);

  const StreamInfo profile_;
  GstElement* const encoder_;
  GstElement* const last_;
  Inlet inlet_;
  std::unique_ptr<SensorNoise> noise_;
  GstVideoInfo info_{};
  bool has_caps_ = false;
};

}  // namespace ocelli::gst

#include "pipeline/media/encoder.h"

#include <utility>

#include "pipeline/media/gst/access_unit_outlet.h"
#include "pipeline/media/gst/encoding_stage.h"
#include "vision/error.h"

namespace ocelli {

std::vector<AccessUnit> encode_frames(const EncoderOptions& options, int count,
                                      const std::function<TimedFrame(int)>& frame_at) {
  std::vector<AccessUnit> units;
  gst::AccessUnitOutlet outlet({.on_access_unit = [&](AccessUnit unit, bool) {
    units.push_back(std::move(unit));
    return true;
  }});
  gst::Graph graph;  // after the outlet, so that it stops first
  gst::EncodingStage stage(graph, options);
  outlet.attach(graph, gst::source_pad(stage.encoder()).get());
  bool flowing = graph.start();
  for (int i = 0; flowing && i < count; ++i) {
    const TimedFrame frame = frame_at(i);
    flowing = stage.push(frame.image.view(), frame.time);
  }
  if (!flowing) {
    const auto fault = graph.fault();
    throw Error(ErrorCode::unsupported,
                "cannot encode: " + (fault ? fault->message : "the format was refused"));
  }
  stage.end();
  return units;
}

}  // namespace ocelli

#include "pipeline/media/encoder.h"

#include <utility>

#include "pipeline/media/gst/access_unit_outlet.h"
#include "pipeline/media/gst/encoding_stage.h"
#include "vision/error.h"

namespace ocelli {

struct Encoder::Impl {
  explicit Impl(const EncoderOptions& options) : stage(graph, options) {
    outlet.attach(graph, gst::source_pad(stage.encoder()).get());
    check(graph.start());
  }

  void check(bool flowing) const {
    if (flowing) return;
    const auto fault = graph.fault();
    throw Error(ErrorCode::unsupported,
                "cannot encode: " + (fault ? fault->message : "the format was refused"));
  }

  std::vector<AccessUnit> units;
  gst::AccessUnitOutlet outlet{{.on_access_unit = [this](AccessUnit unit, bool) {
    units.push_back(std::move(unit));
    return true;
  }}};
  gst::Graph graph;  // after the outlet, so that it stops first
  gst::EncodingStage stage;
};

Encoder::Encoder(const EncoderOptions& options) : impl_(std::make_unique<Impl>(options)) {}
Encoder::~Encoder() = default;

void Encoder::push(FrameView frame, MediaTime time) {
  impl_->check(impl_->stage.push(frame, time));
}

std::vector<AccessUnit> Encoder::finish() {
  impl_->stage.end();
  return std::move(impl_->units);
}

std::vector<AccessUnit> encode_frames(const EncoderOptions& options, int count,
                                      const std::function<TimedFrame(int)>& frame_at) {
  Encoder encoder(options);
  for (int i = 0; i < count; ++i) {
    const TimedFrame frame = frame_at(i);
    encoder.push(frame.image.view(), frame.time);
  }
  return encoder.finish();
}

}  // namespace ocelli

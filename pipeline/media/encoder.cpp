#include "pipeline/media/encoder.h"

#include <utility>

#include "pipeline/media/gst/access_unit_outlet.h"
#include "pipeline/media/gst/encoding_stage.h"
#include "vision/error.h"

namespace ocelli {

class Encoder::Impl {
 public:
  explicit Impl(const EncoderOptions& options) : stage_(graph_, options) {
    outlet_.attach(graph_, gst::source_pad(stage_.encoder()).get());
    check(graph_.start());
  }
  ~Impl() { graph_.stop(); }

  std::vector<AccessUnit> encode(FrameView frame, MediaTime time) {
    check(stage_.push(frame, time));
    return std::exchange(ready_, {});
  }

  std::vector<AccessUnit> finish() {
    stage_.end();
    return std::exchange(ready_, {});
  }

 private:
  void check(bool succeeded) const {
    if (succeeded) return;
    const auto fault = graph_.fault();
    throw Error(ErrorCode::unsupported,
                "cannot encode: " + (fault ? fault->message : "the format was refused"));
  }

  gst::Graph graph_;
  gst::EncodingStage stage_;
  std::vector<AccessUnit> ready_;
  gst::AccessUnitOutlet outlet_{{.on_access_unit = [this](AccessUnit unit, bool) {
    ready_.push_back(std::move(unit));
    return true;
  }}};
};

Encoder::Encoder(const EncoderOptions& options) : impl_(std::make_unique<Impl>(options)) {}
Encoder::~Encoder() = default;

std::vector<AccessUnit> Encoder::encode(FrameView frame, MediaTime time) {
  return impl_->encode(frame, time);
}

std::vector<AccessUnit> Encoder::finish() {
  return impl_->finish();
}

}  // namespace ocelli

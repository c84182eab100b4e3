#include "pipeline/engine/clip_analysis.h"

#include <deque>
#include <utility>

#include "pipeline/decode/routed_decoder.h"
#include "pipeline/engine/frame_selector.h"
#include "pipeline/scene/privacy.h"
#include "pipeline/scene/scene.h"
#include "vision/error.h"

namespace ocelli {
namespace {

// Each frame is a batch of its own, and the next is decoded while the device works on it.
class ClipRun {
 public:
  ClipRun(Device& device, const ClipAnalysis& analysis)
      : device_(device), analysis_(analysis), decoder_(device, analysis.decoder), scene_(analysis.camera) {}
  // The device must be left with nothing in flight, even when a callback has thrown.
  ~ClipRun() {
    try {
      for (BatchResult ignored; !in_flight_.empty(); in_flight_.pop_front()) device_.collect(ignored);
    } catch (const Error&) {
      return;  // the device is lost, and its batches with it
    }
  }
  ClipRun(const ClipRun&) = delete;
  ClipRun& operator=(const ClipRun&) = delete;

  void take(const AccessUnit& unit) {
    damaged_ = damaged_ && !unit.keyframe;
    surveys_.received(unit.time, unit.keyframe);
    if (!damaged_) damaged_ = !decodes([&] { decoder_.decode(unit, on_picture_); });
    summary_.damaged += damaged_ ? 1 : 0;
    if (decoder_.route() != DecodeRoute::none) summary_.route = decoder_.route();
  }

  ClipSummary finish(const std::string& reason) {
    summary_.damaged += decodes([&] { decoder_.flush(on_picture_); }) ? 0 : 1;
    while (!in_flight_.empty()) collect();
    announce(scene_.close(reason));
    return summary_;
  }

 private:
  struct InFlight {
    FrameSlot slot;
    std::shared_ptr<Model> model;
    FrameSelector::Choice frame;
    bool first_of_model = false;
    SurveyKind survey = SurveyKind::none;
  };

  template <typename Step>
  static bool decodes(Step step) {
    try {
      step();
      return true;
    } catch (const Error& error) {
      if (error.code() != ErrorCode::damaged) throw;
      return false;
    }
  }

  void submit(const DecodedPicture& picture, FrameRing& ring) {
    const auto frame = selector_.next(picture.time(), analysis_.settings.fps);
    summary_.decoded = frame.number;
    if (!frame.wanted) return;

    auto slot = ring.try_acquire(picture.layout());
    for (; !slot; slot = ring.try_acquire(picture.layout())) collect();
    picture.copy_to(slot->view());
    if (std::ssize(in_flight_) == device_.limits().in_flight) collect();
    // A survey may call for a new background, which must begin at the same frame on every device.
    while (!in_flight_.empty() && in_flight_.back().survey != SurveyKind::none) collect();

    const ModelShape shape = ModelShape::of(picture.layout().size, analysis_.settings);
    const int background = scene_.view().background();
    const bool first_of_model =
        std::exchange(background_, background) != background || !model_ || model_->shape() != shape;
    if (first_of_model) model_ = device_.create_model(shape);
    const SurveyKind survey = surveys_.next(picture.time(), frame.offset);
    const FrameJob job{model_.get(), &analysis_.settings, slot->view(),
                       frame.offset, analysis_.pictures,  survey != SurveyKind::none};
    device_.submit({&job, 1}, Scope::whole_analysis);
    in_flight_.push_back({std::move(*slot), model_, frame, first_of_model, survey});
  }

  void collect() {
    BatchResult batch;
    device_.collect(batch);
    const InFlight done = std::move(in_flight_.front());
    in_flight_.pop_front();
    ++summary_.analysed;
    FrameReport report{.frame = done.frame.number,
                       .offset = done.frame.offset,
                       .time = analysis_.start + done.frame.offset,
                       .shape = done.model->shape(),
                       .result = std::move(batch.frames.front()),
                       .settings = settings_};
    blank_privacy(report.result, *settings_);
    announce(scene_.observe(report, {.first_of_model = done.first_of_model, .survey = done.survey}));
    if (analysis_.on_frame) analysis_.on_frame(report);
  }

  void announce(const std::vector<Event>& events) const {
    if (!analysis_.on_event) return;
    for (const Event& event : events) analysis_.on_event(event);
  }

  Device& device_;
  const ClipAnalysis& analysis_;
  const std::shared_ptr<const AnalysisSettings> settings_ =
      std::make_shared<AnalysisSettings>(analysis_.settings);
  const RoutedDecoder::PictureHandler on_picture_ = [this](const DecodedPicture& picture, FrameRing& ring) {
    submit(picture, ring);
  };
  RoutedDecoder decoder_;
  FrameSelector selector_;
  SurveyClock surveys_;
  Scene scene_;
  int background_ = 0;  // the number of the model's
  std::shared_ptr<Model> model_;
  std::deque<InFlight> in_flight_;
  ClipSummary summary_;
  bool damaged_ = false;  // since the last keyframe
};

}  // namespace

ClipSummary analyze_clip(Device& device, ClipReader& clip, const ClipAnalysis& analysis) {
  validate(analysis.settings);
  RoutedDecoder::check(device, analysis.decoder);
  device.check(analysis.settings);

  ClipRun run(device, analysis);
  const auto next_unit = [&] {
    try {
      return clip.next();
    } catch (const Error&) {
      run.finish("the clip broke off");
      throw;
    }
  };
  while (const auto unit = next_unit()) run.take(*unit);
  return run.finish("the clip ended");
}

}  // namespace ocelli

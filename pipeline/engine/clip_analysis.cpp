#include "pipeline/engine/clip_analysis.h"

#include <condition_variable>
#include <exception>
#include <mutex>
#include <utility>

#include "pipeline/engine/camera_pipeline.h"

namespace ocelli {
namespace {

// Enough for decoding, the device and the outputs to work side by side.
constexpr std::int64_t frames_ahead = 4;
static_assert(frames_ahead <= BatchScheduler::max_waiting_pictures);

// A clip as the source of a pipeline. It hears the pipeline's reports, so that it can wait for them.
class ClipSource final : public EngineListener {
 public:
  explicit ClipSource(const ClipAnalysis& analysis) : analysis_(analysis) {}

  // Closes the pipeline, whatever happens.
  void play(ClipReader& clip, CameraPipeline& pipeline) {
    try {
      pipeline.start_playback({analysis_.start, analysis_.pictures,
                               std::bind_front(&ClipSource::await_room, this),
                               std::bind_front(&ClipSource::on_delivered, this)});
      while (auto unit = read(clip)) summary_.damaged += pipeline.play(std::move(*unit)) ? 0 : 1;
      summary_.damaged += pipeline.finish_playback() ? 0 : 1;
      await_reports(summary_.analysed);
      summary_.decoded = pipeline.decoded_pictures();
      summary_.route = pipeline.status().route;
    } catch (...) {
      fail(std::current_exception());
    }
    pipeline.close(broken_off_ ? "the clip broke off" : "the clip ended");
  }

  // Once nothing more can be reported.
  ClipSummary summary() const {
    if (failure_ || broken_off_) std::rethrow_exception(failure_ ? failure_ : broken_off_);
    return summary_;
  }

  void on_event(const Event& event) override { pass_on(analysis_.on_event, event); }
  void on_frame(const std::string&, const FrameReport& report) override {
    pass_on(analysis_.on_frame, report);
    const std::lock_guard lock(mutex_);
    ++reported_;
    changed_.notify_one();
  }
  void on_batch(int, const BatchTimings&) override {}
  void on_failure(const Error& error) override { fail(std::make_exception_ptr(error)); }

 private:
  // What was read of a clip that breaks off is still analysed.
  std::optional<AccessUnit> read(ClipReader& clip) {
    try {
      return clip.next();
    } catch (const Error&) {
      broken_off_ = std::current_exception();
      return std::nullopt;
    }
  }

  FrameSlot await_room(FrameLayout layout, FrameRing& ring) {
    // Block statistics may call for a new background, which must begin at the same frame on every device.
    await_reports(sampled_ ? summary_.analysed : summary_.analysed - frames_ahead + 1);
    if (auto room = ring.try_acquire(layout)) return std::move(*room);
    await_reports(summary_.analysed);
    return ring.acquire(layout);
  }

  void on_delivered(const FrameInfo& frame) {
    ++summary_.analysed;
    sampled_ = frame.block_stats != SampleKind::none;
  }

  void await_reports(std::int64_t frames) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return reported_ >= frames || failure_; });
    if (failure_) std::rethrow_exception(failure_);
  }

  template <typename Finding>
  void pass_on(const std::function<void(const Finding&)>& callback, const Finding& finding) {
    if (const std::lock_guard lock(mutex_); failure_ || !callback) return;
    try {
      callback(finding);
    } catch (...) {
      fail(std::current_exception());
    }
  }

  void fail(std::exception_ptr failure) {
    const std::lock_guard lock(mutex_);
    if (!failure_) failure_ = std::move(failure);
    changed_.notify_one();
  }

  const ClipAnalysis& analysis_;
  // The playing thread's.
  ClipSummary summary_;
  bool sampled_ = false;  // the latest frame is
  std::exception_ptr broken_off_;

  std::mutex mutex_;  // between that thread and the reporter; taken last
  std::condition_variable changed_;
  std::int64_t reported_ = 0;
  std::exception_ptr failure_;  // the first, after which no callback is called
};

}  // namespace

ClipSummary analyze_clip(Device& device, ClipReader& clip, const ClipAnalysis& analysis) {
  const CameraSpec spec{.id = analysis.camera, .decoder = analysis.decoder, .analysis = analysis.settings};
  CameraPipeline::check(device, spec);
  ClipSource source(analysis);
  {
    // A clip is never late, however slowly its results are written.
    PipelineContext context(device, source, {.latency_budget = Seconds::max(), .software_decode_threads = 1},
                            PipelineContext::Sources::waiting);
    source.play(clip, *std::make_shared<CameraPipeline>(spec, context));
  }
  return source.summary();
}

}  // namespace ocelli

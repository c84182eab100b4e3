#include "pipeline/engine/camera_statistics.h"

#include <cmath>
#include <utility>

#include "pipeline/media/bitstream.h"

namespace ocelli {
namespace {

// A frame that spends more of the latency budget than this on one stage has waited too long.
constexpr double prompt_share_of_budget = 0.75;

}  // namespace

CameraStatistics::CameraStatistics(std::chrono::seconds window, Seconds latency_budget)
    : longest_prompt_wait_(prompt_share_of_budget * latency_budget), window_(window, latency_budget) {}

void CameraStatistics::end_connection() {
  window_.restart();
  keyframe_time_.reset();
}

void CameraStatistics::received(const AccessUnit& unit) {
  ++frames_.received;
  frames_.received_bytes += unit.bytes.size();
  window_.received(Instant::clock::now(), unit.bytes.size());
  if (!unit.keyframe) return;
  stream_ = stream_of(unit);
  if (keyframe_time_ && unit.time > *keyframe_time_) keyframe_interval_ = unit.time - *keyframe_time_;
  keyframe_time_ = unit.time;
}

void CameraStatistics::decoded(Seconds waited, Seconds took) {
  ++load_.decode.served;
  if (waited <= longest_prompt_wait_) ++load_.decode.prompt;
  load_.decoding += took;
}

void CameraStatistics::analysed(const FrameInfo& frame, bool current) {
  const Instant now = Instant::clock::now();
  ++frames_.analysed;
  ++load_.analysis.served;
  if (now - frame.decoded <= longest_prompt_wait_) ++load_.analysis.prompt;
  if (current) window_.analysed(now, now - frame.arrival, frame.arrival.time_since_epoch() - frame.offset);
}

void CameraStatistics::shed() {
  ++frames_.shed;
  window_.shed(Instant::clock::now());
}

void CameraStatistics::dropped(DropReason reason) {
  ++frames_.dropped.at(static_cast<std::size_t>(reason));
  window_.dropped(Instant::clock::now());
  if (reason == DropReason::decode_queue) ++load_.decode.dropped;
  if (reason == DropReason::frame_ring || reason == DropReason::analysis_queue) ++load_.analysis.dropped;
  // Analysing less frees no memory, so such a frame is no sign of overload.
  if (reason == DropReason::device_memory) --load_.analysis.offered;
}

StreamInfo CameraStatistics::stream_of(const AccessUnit& keyframe) const {
  StreamInfo stream = stream_info(keyframe);
  if (const ReceivedRates rates = window_.rates(Instant::clock::now()); rates.fps > 0) {
    stream.fps = rates.fps;
    stream.bits_per_second = std::llround(rates.bits_per_second);
  } else if (stream_ && stream_->codec == stream.codec && stream_->size == stream.size) {
    stream.fps = stream_->fps;
    stream.bits_per_second = stream_->bits_per_second;
  }
  return stream;
}

WindowSummary CameraStatistics::window() const {
  return window_.summary(Instant::clock::now());
}

CameraLoad CameraStatistics::take_load() {
  const double measured_fps = window_.rates(Instant::clock::now()).fps;
  load_.fps = measured_fps > 0 ? measured_fps : stream_fps();
  return std::exchange(load_, {});
}

}  // namespace ocelli

#include "pipeline/engine/camera_statistics.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "pipeline/media/bitstream.h"

namespace ocelli {
namespace {

// A frame that spends more of the latency budget than this on one stage has waited too long.
constexpr double prompt_share_of_budget = 0.75;
// The share of disposable pictures is that among about so many.
constexpr int units_remembered = 256;
// A stream that declares room for B-frames is believed to have none once it has sent so many without one.
constexpr int units_to_rule_out_b_frames = 100;
// A longer step between two timestamps is a jump.
constexpr MediaTime longest_step = std::chrono::seconds(1);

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
  ++load_.received;
  // Summed with their signs, the steps back and forth of reordered pictures cancel out.
  const MediaTime step = unit.time - std::exchange(latest_time_, unit.time);
  if (std::chrono::abs(step) <= longest_step) load_.stream_time += step;

  if (unit.format != format_) {
    if (!format_ || *format_ != *unit.format) structure_ = {};
    format_ = unit.format;
  }
  structure_.units = std::min(structure_.units + 1, units_remembered);
  structure_.b_frames = structure_.b_frames || unit.b_frame;
  structure_.disposable_share += ((unit.disposable ? 1 : 0) - structure_.disposable_share) / structure_.units;
  if (!unit.keyframe) return;
  structure_.gradual = unit.recovery_frames > 0;
  stream_ = stream_of(unit);
  if (keyframe_time_ && unit.time > *keyframe_time_) keyframe_interval_ = unit.time - *keyframe_time_;
  keyframe_time_ = unit.time;
}

void CameraStatistics::decoded(Seconds waited, Seconds took, DecodeRoute route) {
  ++load_.decode.served;
  if (waited <= longest_prompt_wait_) ++load_.decode.prompt;
  if (route == DecodeRoute::none) return;
  load_.decoding += took;
  if (route != DecodeRoute::software) return;
  ++frames_.decoded_in_software;
  frames_.software_time += took;
}

void CameraStatistics::analysed(const FrameInfo& frame, bool current) {
  const Instant now = Instant::clock::now();
  ++frames_.analysed;
  ++load_.analysis.served;
  if (now - frame.decoded <= longest_prompt_wait_) ++load_.analysis.prompt;
  if (!current) return;
  window_.analysed(now, now - frame.arrival, frame.released.time_since_epoch() - frame.offset,
                   frame.released - frame.arrival);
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

std::optional<StreamInfo> CameraStatistics::stream() const {
  return stream_ ? std::optional(as_measured(*stream_)) : std::nullopt;
}

StreamInfo CameraStatistics::stream_of(const AccessUnit& keyframe) const {
  return as_measured(stream_info(keyframe));
}

StreamInfo CameraStatistics::as_measured(StreamInfo stream) const {
  stream.b_frames = structure_.b_frames || (stream.b_frames && structure_.units < units_to_rule_out_b_frames);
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
  load_.disposable_share = structure_.disposable_share;
  load_.gradual = structure_.gradual;
  return std::exchange(load_, {});
}

}  // namespace ocelli

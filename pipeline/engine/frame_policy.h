#pragma once

#include <cstdint>
#include <optional>

#include "pipeline/engine/access_unit_queue.h"
#include "pipeline/engine/camera_statistics.h"
#include "pipeline/engine/frame_budget.h"
#include "pipeline/engine/frame_info.h"
#include "pipeline/engine/frame_timeline.h"

namespace ocelli {

// Decides which of a camera's access units are decoded, and which of the pictures are analysed, and counts
// the rest. A frame is
//   skipped  if `fps` does not ask for it, or a decoder is being opened, catches up or awaits a retry;
//   shed     if it is over the frame budget;
//   dropped  if it follows damage or finds the queue full.
// Its decisions read no clock. One thread at a time.
class FramePolicy {
 public:
  // A decoder that has not caught up this long after it was opened is behind, and its drops count.
  static constexpr std::chrono::seconds longest_catch_up{4};
  static constexpr std::chrono::seconds retry_interval{10};

  // `phase`, from 0 to under 1, sets cameras at a reduced rate apart, so that they do not come in waves.
  explicit FramePolicy(CameraStatistics& statistics, double phase = 0)
      : statistics_(statistics), credit_(phase) {}

  // 0 asks for every frame.
  void set_fps(double fps) { fps_ = fps; }
  void set_budget(const FrameBudget& budget);
  // Frames still on their way belong to the connection before.
  void end_connection();
  // The source is gone, and with it the queue, the budget and what is known of the decoder.
  void end_source();

  // Before decoding.
  void offer(AccessUnit unit);
  void lost_to_damage() { lose(DropReason::damaged); }
  // Null while nothing is to be decoded.
  const AccessUnit* next() const { return queue_.empty() ? nullptr : &queue_.front().unit; }
  QueuedAccessUnit take();

  // What the decoder does.
  void decoder_opens() { catch_up_by_ = Instant::max(); }
  void decoder_finished(Instant now);
  void decoder_met_damage();
  void decoder_failed(Instant now);
  // Returns whether a retry was awaited.
  bool cancel_retry();

  // After decoding: takes a picture that `from` gave onto the timeline. Empty unless it is to be analysed.
  std::optional<FrameInfo> select(const QueuedAccessUnit& from, MediaTime stream_time);

  std::uint64_t connection() const { return connection_; }
  const FrameTimeline& timeline() const { return timeline_; }
  const FrameBudget& budget() const { return budget_; }
  bool catching_up() const { return catch_up_by_.has_value(); }
  ShedStatus shed_status() const;

 private:
  bool fits_budget(const AccessUnit& unit);
  bool due(double fps);
  double wanted_fps() const;
  bool would_be_wanted();
  void discard(std::size_t count, DropReason reason);
  void lose(DropReason reason);
  void shed_undecoded(std::size_t count);
  void shed();

  CameraStatistics& statistics_;
  double fps_ = 0;
  FrameBudget budget_;
  std::uint64_t connection_ = 0;

  AccessUnitQueue queue_;
  std::optional<Instant> catch_up_by_;  // while a decoder is being opened, and then catches up
  std::optional<Instant> retry_at_;     // while no decoder takes the stream
  bool thinned_ = false;                // access units have been shed since the latest keyframe
  Instant next_keyframe_;               // at keyframes only, none is decoded before this
  double undecoded_share_ = 0;          // towards the next undecoded frame that counts as wanted

  FrameTimeline timeline_;
  std::uint64_t latest_connection_ = 0;  // of the latest picture
  Instant latest_arrival_;
  MediaTime due_{};
  double credit_;  // towards the next frame at a reduced rate
  bool after_shed_ = false;
  BlockStatsClock samples_;
};

}  // namespace ocelli

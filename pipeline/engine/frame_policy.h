#pragma once

#include <cstdint>
#include <optional>

#include "pipeline/engine/access_unit_queue.h"
#include "pipeline/engine/camera_statistics.h"
#include "pipeline/engine/frame_budget.h"
#include "pipeline/engine/frame_info.h"
#include "pipeline/engine/frame_selector.h"
#include "pipeline/engine/pending_pictures.h"
#include "pipeline/engine/recovery.h"
#include "pipeline/engine/stall_detector.h"

namespace ocelli {

// Decides which of a camera's access units are decoded, and which of the pictures are analysed, and counts
// the rest. A frame is
//   skipped  if `fps` does not ask for it, or a decoder is being opened, catches up, awaits a retry or cannot
//            yet make it whole;
//   shed     if it is over the frame budget;
//   dropped  if it follows damage or finds the queue full.
// A disposable picture that would be skipped or shed is not decoded, and keeps its place on the timeline.
// Its decisions read no clock. One thread at a time.
class FramePolicy {
 public:
  // A decoder that has not caught up this long after it was opened is behind, and its drops count.
  static constexpr std::chrono::seconds longest_catch_up{4};
  static constexpr std::chrono::seconds retry_interval{10};

  // `phase` is the FrameSelector's.
  FramePolicy(CameraStatistics& statistics, StallDetector& stalls, double phase = 0)
      : statistics_(statistics), stalls_(stalls), selector_(phase) {}
  FramePolicy(const FramePolicy&) = delete;
  FramePolicy& operator=(const FramePolicy&) = delete;

  // 0 asks for every frame.
  void set_fps(double fps) { fps_ = fps; }
  void set_budget(const FrameBudget& budget);
  // Frames still on their way belong to the connection before.
  void end_connection();
  // The source is gone, and with it the queue, the budget and what is known of the decoder.
  void end_source();

  // Before decoding. False if it is lost for want of a keyframe.
  bool offer(AccessUnit unit);
  void lost_to_damage();
  // Passes over what need not be decoded. Null while nothing is to be. Not while one is being decoded.
  const AccessUnit* next();
  QueuedAccessUnit take(bool for_new_decoder = false);

  // What the decoder does.
  void decoder_opens() { catch_up_by_ = Instant::max(); }
  void decoder_finished(Instant now);
  void decoder_flushed() { pending_.pass_all_but(0, passed_); }
  void decoder_met_damage();
  void decoder_failed(Instant now);
  // Returns whether a retry was awaited.
  bool cancel_retry();

  // After decoding: takes a picture that `from` brought out onto the timeline. Empty unless it is to be
  // analysed.
  std::optional<FrameInfo> select(const QueuedAccessUnit& from, MediaTime stream_time);

  std::uint64_t connection() const { return connection_; }
  const FrameTimeline& timeline() const { return selector_.timeline(); }
  const FrameBudget& budget() const { return budget_; }
  bool catching_up() const { return catch_up_by_.has_value(); }
  // Why no picture may be coming.
  StallDetector::Lack awaited() const;
  ShedStatus shed_status() const;

 private:
  using Fate = FrameSelector::Fate;

  FrameSelector::Rate rate() const { return {fps_, budget_.share}; }
  bool fits_budget(const AccessUnit& unit);
  bool may_leave_out(const QueuedAccessUnit& queued) const;
  PendingPicture follow(const QueuedAccessUnit& queued);
  void pass(const PendingPicture& picture);
  void count(Fate fate);
  double wanted_fps() const;
  bool would_be_wanted();
  void discard(std::size_t units, DropReason reason);
  void lose(DropReason reason);
  void shed_undecoded(std::size_t units);

  CameraStatistics& statistics_;
  StallDetector& stalls_;
  double fps_ = 0;
  FrameBudget budget_;
  std::uint64_t connection_ = 0;

  AccessUnitQueue queue_;
  std::optional<Instant> catch_up_by_;      // while a decoder is being opened, and then catches up
  std::optional<Instant> retry_at_;         // while no decoder takes the stream
  bool thinned_ = false;                    // it is at keyframes only, or has been since the latest keyframe
  Instant next_keyframe_ = Instant::min();  // at keyframes only, none is decoded before this
  int refresh_left_ = 0;                    // at keyframes only, access units up to a whole picture
  double undecoded_share_ = 0;              // towards the next undecoded frame that counts as wanted

  Recovery recovery_;
  PendingPictures pending_;
  const PendingPictures::Passed passed_ = [this](const PendingPicture& picture) { pass(picture); };
  MediaTime taken_time_{};                 // of the access unit that is being decoded
  std::optional<std::size_t> held_after_;  // the most that the decoder holds after that, if it is flushed

  FrameSelector selector_;
  std::uint64_t latest_connection_ = 0;  // of the latest picture
  Instant latest_arrival_;
  bool after_shed_ = false;
  BlockStatsClock samples_;
};

}  // namespace ocelli

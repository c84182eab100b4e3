#pragma once

#include <functional>
#include <string>
#include <vector>

#include "pipeline/capture/rtp_track.h"

namespace ocelli::testing {

using Data = std::string;  // of bytes

// A packet that is yet to be sent.
struct DraftPacket {
  Data payload;
  int picture = 0;  // which sets its timestamp and its arrival, at 25 a second
  bool marker = false;
  int type = 96;
  std::uint32_t ssrc = 7;
  int step = 1;  // from the sequence number before
  std::int64_t more_ticks = 0;
  int flags = 0;  // of the first byte; the payload then holds what they announce
  bool lost = false;
};
using Drafts = std::vector<DraftPacket>;

Data big_endian(std::uint64_t value, int bytes);
Data data_of(const AccessUnit& unit);
std::vector<Data> nal_units_of(const AccessUnit& unit);
// A NAL unit's fragments, or itself if it has no more than `size` bytes.
std::vector<Data> fragments_of(const Data& unit, Codec codec, std::size_t size = 200);

// The payloads of each picture, with a marker on its last.
Drafts drafts_of(const std::vector<AccessUnit>& clip,
                 const std::function<std::vector<Data>(const AccessUnit&)>& payloads_of);

// An RtpTrack, and all that it reports.
class TrackRecorder : private ConnectionListener {
 public:
  explicit TrackRecorder(const TrackDescription& track,
                         RtpTrack::Delivery delivery = RtpTrack::Delivery::reliable)
      : track_(track, delivery, *this) {}

  void send(const Drafts& drafts);
  RtpTrack& track() { return track_; }

  std::vector<AccessUnit> usable;  // from a keyframe on, and not between a gap and the next
  int gaps = 0;
  std::vector<int> delays;  // of each unit, in pictures that were sent after it before it came out
  std::optional<Failure> failure;

 private:
  bool may_log_in() override { return true; }
  void on_progress() override {}
  void on_access_unit(AccessUnit unit, bool after_gap) override;
  void on_failure(const Failure& heard) override { failure = heard; }
  void on_redirect(const std::string&) override {}

  std::uint16_t sequence_ = 65500;
  Instant now_;
  bool blind_ = true;
  RtpTrack track_;
};

}  // namespace ocelli::testing

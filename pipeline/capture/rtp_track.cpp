#include "pipeline/capture/rtp_track.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_join.h>
#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

#include "pipeline/capture/rtp/encodings.h"
#include "pipeline/media/codec_traits.h"
#include "vision/error.h"

namespace ocelli {
namespace {

constexpr int telling_guesses = 3;  // in a row, that a stream is of another encoding
// A stream of which fewer than an eighth of so many packets look like H.264 or H.265 is not. Of random bytes,
// a sixteenth do.
constexpr int telling_packets = 400;
constexpr MediaTime shortest_step = std::chrono::milliseconds(1);

const RtpFormat* first_playable(const TrackDescription& track, std::optional<int> type = std::nullopt) {
  const auto found = std::ranges::find_if(track.formats, [&](const RtpFormat& format) {
    return format.payload_type == type.value_or(format.payload_type) && rtp::declared_encoding(format);
  });
  return found == track.formats.end() ? nullptr : &*found;
}

// The camera's own word, made safe to show.
std::string title_of(const RtpFormat& format) {
  constexpr std::size_t longest = 32;
  std::string title = format.encoding.substr(0, longest);
  std::erase_if(title, [](char letter) { return !absl::ascii_isgraph(letter); });
  return title.empty() ? fmt::format("payload type {}", format.payload_type) : title;
}

}  // namespace

// It listens to its depacketizer.
class RtpTrack::Impl final : private ConnectionListener {
 public:
  Impl(TrackDescription track, Delivery delivery, ConnectionListener& listener)
      : track_(std::move(track)), delivery_(delivery), listener_(listener) {
    if (!takes(track_)) throw Error(ErrorCode::unsupported, refusal({&track_, 1}).reason);
  }

  void push(rtp::Bytes bytes, Instant arrival) try {
    std::optional<rtp::Packet> packet = rtp::read_packet(bytes, arrival);
    if (!packet || failed_) return;
    if (!has_delivered_) listener_.on_progress();
    const rtp::Guess guess = rtp::guess_encoding(packet->payload);
    if (!flow_ || packet->type != flow_->type) {
      if (!follow_type(*packet, guess)) return;
    }
    flow_->heard = arrival;
    if (!flow_->sender.admit(*packet)) return;
    follow_encoding(*packet, guess);
    if (!failed_) flow_->depacketizer->push(*packet);
  } catch (const Error& error) {
    on_failure({CameraState::offline, error.what(), Cause::unsupported_codec});
  }

  bool holding() const { return flow_ && !failed_ && flow_->depacketizer->holding(); }
  void quiet() {
    if (holding()) flow_->depacketizer->quiet();
  }
  std::optional<std::uint32_t> ssrc() const { return flow_ ? flow_->sender.ssrc() : std::nullopt; }

 private:
  // The packets of one payload type.
  struct Flow {
    int type;
    bool declared;
    const RtpFormat& format;
    rtp::SenderFollower sender;
    Instant heard{};

    const rtp::Encoding* encoding = nullptr;
    std::unique_ptr<rtp::Depacketizer> depacketizer{};
    bool confirmed = false;  // by an access unit, or by a sure guess of its encoding
    // Until it is.
    int other_guesses = 0;
    int packets = 0;
    int recognised = 0;
  };

  // Cameras send video under another type than they declare, and other things beside the video.
  bool follow_type(const rtp::Packet& packet, const rtp::Guess& guess) {
    const RtpFormat* declared = first_playable(track_, packet.type);
    bool follow = declared || guess.encoding || packet.type >= rtp::first_dynamic_type;
    if (flow_) {
      const bool silent = packet.arrival - flow_->heard >= rtp::takeover_silence;
      const bool doubtful = !flow_->declared && !flow_->confirmed;
      follow = (declared || guess.sure) && (silent || doubtful);
      if (!follow) flow_->sender.pass_over(packet);
    }
    if (!follow) return false;
    const RtpFormat& format = declared ? *declared : *first_playable(track_);
    flow_.emplace(Flow{packet.type, declared != nullptr, format, {delivery_, format.clock_rate}});
    open(*rtp::declared_encoding(format));
    return true;
  }

  void follow_encoding(const rtp::Packet& packet, const rtp::Guess& guess) {
    Flow& flow = *flow_;
    const bool other = guess.encoding && guess.encoding != flow.encoding;
    if (other && guess.sure && (flow.encoding->has_headers || !flow.confirmed)) open(*guess.encoding);
    flow.confirmed = flow.confirmed || guess.sure;
    if (flow.confirmed || !flow.encoding->has_headers || packet.payload.empty()) return;

    if (guess.encoding) flow.other_guesses = other ? flow.other_guesses + 1 : 0;
    if (flow.other_guesses == telling_guesses) return open(*guess.encoding);
    if (flow.packets == telling_packets || !flow.encoding->name.starts_with("h26")) return;
    flow.recognised += guess.encoding ? 1 : 0;
    if (++flow.packets == telling_packets && flow.recognised < telling_packets / 8) {
      on_failure({CameraState::offline,
                  fmt::format("the camera declares the codec {}, but sends something else",
                              rtp::declared_encoding(flow.format)->title),
                  Cause::unsupported_codec});
    }
  }

  void open(const rtp::Encoding& encoding) {
    Flow& flow = *flow_;
    flow.encoding = &encoding;
    flow.confirmed = false;
    flow.other_guesses = 0;
    awaits_keyframe_ = has_delivered_;
    flow.depacketizer = encoding.open({track_, flow.format, delivery_, *this});
  }

  void on_access_unit(AccessUnit unit, bool after_gap) override {
    if (failed_) return;
    has_delivered_ = flow_->confirmed = true;
    if (awaits_keyframe_ && !unit.keyframe) return;
    awaits_keyframe_ = false;
    if (!unit.bytes.empty()) set_apart(unit);
    listener_.on_access_unit(std::move(unit), after_gap);
  }

  // Pictures that share a timestamp are timed by their arrival.
  void set_apart(AccessUnit& unit) {
    if (std::exchange(stamped_, unit.time) == unit.time) {
      unit.time = time_ + std::max(std::chrono::round<MediaTime>(unit.arrival - arrival_), shortest_step);
    }
    time_ = unit.time;
    arrival_ = unit.arrival;
  }

  void on_failure(const Failure& failure) override {
    if (!std::exchange(failed_, true)) listener_.on_failure(failure);
  }

  // No depacketizer has a session.
  bool may_log_in() override { return false; }
  void on_progress() override {}
  void on_redirect(const std::string&) override {}

  const TrackDescription track_;
  const Delivery delivery_;
  ConnectionListener& listener_;
  bool failed_ = false;
  bool has_delivered_ = false;
  bool awaits_keyframe_ = false;  // of a new depacketizer, as the format changes only at one

  // Of the latest picture.
  std::optional<MediaTime> stamped_;
  MediaTime time_{};
  Instant arrival_;

  std::optional<Flow> flow_;  // last, as its depacketizer uses the rest
};

bool RtpTrack::takes(const TrackDescription& track) {
  return first_playable(track) != nullptr;
}

Failure RtpTrack::refusal(std::span<const TrackDescription> video_tracks) {
  constexpr std::size_t most_named = 4;
  std::set<std::string> offered;
  for (const TrackDescription& track : video_tracks) {
    for (const RtpFormat& format : track.formats) {
      if (offered.size() < most_named) offered.insert(title_of(format));
    }
  }
  const std::string reason = "the camera offers no " + codec_titles("or") + " video";
  return {
      CameraState::offline,
      offered.empty() ? reason : fmt::format("{}: its codec is {}", reason, absl::StrJoin(offered, " or ")),
      Cause::unsupported_codec};
}

RtpTrack::RtpTrack(const TrackDescription& track, Delivery delivery, ConnectionListener& listener)
    : impl_(std::make_unique<Impl>(track, delivery, listener)) {}

RtpTrack::~RtpTrack() = default;

void RtpTrack::push(std::span<const std::uint8_t> packet, Instant arrival) {
  impl_->push(packet, arrival);
}

bool RtpTrack::holding() const {
  return impl_->holding();
}

void RtpTrack::quiet() {
  impl_->quiet();
}

std::optional<std::uint32_t> RtpTrack::ssrc() const {
  return impl_->ssrc();
}

}  // namespace ocelli

#include <algorithm>
#include <atomic>
#include <utility>

#include "pipeline/capture/failures.h"
#include "pipeline/capture/reading_threads.h"
#include "pipeline/capture/rtsp/keep_alive.h"
#include "pipeline/capture/rtsp/negotiation.h"
#include "pipeline/capture/rtsp/reorder_buffer.h"
#include "pipeline/capture/rtsp/rtcp.h"
#include "pipeline/capture/rtsp/setback.h"

namespace ocelli {
namespace rtsp {
namespace {

// Some cameras say goodbye, or hang up beside UDP, and go on sending. One that is then silent so long is
// gone.
constexpr std::chrono::seconds parting_time{2};
// After so long without a packet, a picture whose end is in doubt has ended.
constexpr std::chrono::milliseconds quiet_time{200};

static_assert(SocketReader::scratch_bytes >= Dialogue::scratch_bytes);

// Is set up on the thread that makes it, and then plays on one of the reading threads.
class Session final : public Connection, private SocketReader {
 public:
  Session(const Source& source, const CaptureOptions& options, RtspHabits& habits,
          ConnectionListener& listener, const std::stop_token& stop)
      : listener_(listener),
        habits_(habits),
        dialogue_(
            source, options, listener,
            [this](const InterleavedFrame& frame, Instant arrival) { take_frame(frame, arrival); }, stop),
        agreement_(set_up(dialogue_, options, ssrc_)),
        uri_(agreement_.base_uri) {}

  // The reply is not awaited: a camera that has stopped would hold up the end.
  ~Session() override {
    reading_.reset();
    if (keep_alive_ && last_packet_) keep_alive_->hear_end(*last_packet_, Instant::clock::now());
    // After a session without video, the next tries the other way.
    if (!last_packet_) needs_every_track() = !needs_every_track();
    dialogue_.send("TEARDOWN", uri_);
  }

  void start(const CaptureOptions& options) {
    const bool udp = agreement_.udp != nullptr;
    track_.emplace(agreement_.track(), udp ? RtpTrack::Delivery::lossy : RtpTrack::Delivery::reliable,
                   listener_);
    if (udp) send_rtcp(rtcp_.report(Instant::clock::now()));  // opens the way for the camera's
    if (needs_every_track()) set_up_other_tracks(dialogue_, agreement_);
    uri_ = play(dialogue_, agreement_, [this] { return last_packet_.has_value(); });
    listener_.on_stage(SessionStage::playing);

    const Seconds period =
        std::min(options.keep_alive, dialogue_.session_timeout().value_or(Seconds(60)) / 2);
    keep_alive_.emplace(period, agreement_.offers_get_parameter, habits_, Instant::clock::now());
    std::vector<int> descriptors = udp ? agreement_.udp->descriptors() : std::vector<int>{};
    descriptors.push_back(connection_ = g_socket_get_fd(dialogue_.socket()));
    reading_.emplace(static_cast<SocketReader&>(*this), descriptors,
                     udp ? Reading::Pace::at_once : Reading::Pace::in_rounds);
  }

  void request_keyframe() override { keyframe_requested_ = true; }

 private:
  bool read(int descriptor, std::span<char> scratch, Instant now) override {
    if (descriptor != connection_) {
      agreement_.udp->receive(descriptor, scratch, [&](Packet packet) { take_datagram(packet, now); });
      return true;
    }
    if (dialogue_.receive(scratch, now, [this](const Message& reply) { hear_reply(reply); })) return true;
    keep_alive_->hear_hang_up(now);
    parting_since_ = now;
    if (!agreement_.udp) report_end();
    return false;
  }

  void tick(Instant now) override {
    reorder_.expire(now);
    if (last_packet_ && now - *last_packet_ > quiet_time && track_->holding()) track_->quiet();
    if (parting_since_ && now - std::max(*parting_since_, last_packet_.value_or(Instant{})) > parting_time) {
      report_end();
    }
    if (keyframe_requested_.exchange(false) && keep_alive_->may_report(now)) {
      send_rtcp(rtcp_.keyframe_request(now));
    }
    const auto sign = keep_alive_->due(now);
    if (sign == KeepAlive::Sign::report) {
      send_rtcp(rtcp_.report(now));
    } else if (sign) {
      repeatable_ = sign == KeepAlive::Sign::options ? "OPTIONS" : "GET_PARAMETER";
      dialogue_.send(repeatable_, uri_);
    }
  }

  void fail(const std::exception& error) override {
    listener_.on_failure({CameraState::offline, error.what()});
  }

  bool& needs_every_track() {
    return agreement_.udp ? habits_.udp_needs_every_track : habits_.tcp_needs_every_track;
  }

  void report_end() {
    if (last_packet_) return listener_.on_failure(failures::closed);
    listener_.on_transport_failure(failures::closed, TransportChoice::Fault::unclear);
  }

  // No reply to a keep-alive ends the session: only the video shows whether it lives.
  void hear_reply(const Message& reply) {
    if (dialogue_.should_retry(reply) && !repeatable_.empty()) {
      dialogue_.send(std::exchange(repeatable_, ""), uri_);
    } else {
      keep_alive_->hear_reply(reply.ok());
    }
  }

  void take_frame(const InterleavedFrame& frame, Instant arrival) {
    if (!track_) return;
    if (is_rtcp(frame.packet)) {
      if (frame.channel == channel() || frame.channel == channel() + 1) take_rtcp(frame.packet, arrival);
    } else if (is_rtp(frame.packet) && carries_video(frame)) {
      take_rtp(frame.packet, arrival);
    }
  }

  // Some cameras send on another channel than they have granted. Others send, beside ours, what was meant for
  // an earlier client.
  bool carries_video(const InterleavedFrame& frame) {
    const auto& formats = agreement_.track().formats;
    const auto is_described = [&] {
      return std::ranges::count(formats, payload_type_of(frame.packet), &RtpFormat::payload_type) > 0;
    };
    if (frame.channel == agreement_.channel ? !channel_ || is_described() : !channel_ && is_described()) {
      channel_ = frame.channel;
    }
    return frame.channel == channel_;
  }

  int channel() const { return channel_.value_or(agreement_.channel); }

  void take_datagram(Packet packet, Instant arrival) {
    if (is_rtcp(packet)) {
      take_rtcp(packet, arrival);
    } else {
      reorder_.push(packet, arrival);
    }
  }

  void take_rtp(Packet packet, Instant arrival) {
    if (agreement_.srtp) packet = agreement_.srtp->decrypt(packet);
    if (packet.size() < rtp::header_bytes) return;
    if (!std::exchange(last_packet_, arrival)) listener_.on_stage(SessionStage::receiving);
    track_->push(packet, arrival);
    if (track_->ssrc() == ssrc_of(packet)) rtcp_.count(packet);
  }

  // Nothing in it is worth decrypting.
  void take_rtcp(Packet packet, Instant arrival) {
    if (!agreement_.srtp && rtcp_.hear(packet, arrival)) parting_since_ = arrival;
  }

  void send_rtcp(Packet packet) {
    if (agreement_.srtp) packet = agreement_.srtp->encrypt(packet);
    if (packet.empty()) return;
    if (agreement_.udp) {
      agreement_.udp->send_rtcp(packet);
    } else {
      dialogue_.send({channel() + 1, packet});
    }
  }

  ConnectionListener& listener_;
  RtspHabits& habits_;
  const std::uint32_t ssrc_ = g_random_int();
  std::optional<RtpTrack> track_;  // ahead of the dialogue, which may hear frames at any time
  Dialogue dialogue_;
  Agreement agreement_;
  std::string uri_;
  int connection_ = -1;
  std::optional<int> channel_;  // on which the video comes
  ReorderBuffer reorder_{[this](Packet packet, Instant arrival) { take_rtp(packet, arrival); }};
  Rtcp rtcp_{ssrc_};
  std::optional<KeepAlive> keep_alive_;
  std::string repeatable_;  // the latest keep-alive's method, until it has been sent again
  std::optional<Instant> last_packet_;
  std::optional<Instant> parting_since_;
  std::atomic<bool> keyframe_requested_ = false;
  std::optional<Reading> reading_;
};

}  // namespace
}  // namespace rtsp

std::unique_ptr<Connection> connect_rtsp(const Source& source, const CaptureOptions& options,
                                         RtspHabits& habits, ConnectionListener& listener,
                                         const std::stop_token& stop) try {
  auto session = std::make_unique<rtsp::Session>(source, options, habits, listener, stop);
  session->start(options);
  return session;
} catch (const rtsp::Setback& setback) {
  if (setback.of_transport) {
    listener.on_transport_failure(setback.failure, *setback.of_transport);
  } else {
    listener.on_failure(setback.failure);
  }
  return nullptr;
}

}  // namespace ocelli

#pragma once

#include <gio/gio.h>

#include <deque>
#include <optional>
#include <string>

#include "pipeline/media/gst/owner.h"
#include "pipeline/simulator/feed.h"
#include "pipeline/simulator/rtp_clip.h"
#include "pipeline/simulator/rtsp_request.h"

namespace ocelli {

// What all clients share.
struct SimulatedCameras {
  RtpClip clip;
  std::vector<Instant> origins;  // of each camera's timeline
  Lateness lateness;
  std::optional<RtpClip> main;  // its loop is as long as that of `clip`
  MediaTime main_start{};       // the moment of `clip` that its first picture shows
};

// One client's RTSP connection, and the one stream that it plays, over that connection or over UDP. A frame
// costs one copy and one system call, and nothing waits for the client. One thread at a time.
class RtspSession final : public FeedSink {
 public:
  RtspSession(gst::Owner<GSocket> connection, SimulatedCameras& cameras);

  int descriptor() const { return descriptor_; }
  // The client has left, broken the protocol or ended its session.
  bool over() const { return over_; }
  // Null until the client has asked to play.
  SimulatedFeed* feed() { return feed_ ? &*feed_ : nullptr; }

  // Reads once, and answers the requests that are then whole.
  void serve();
  // Whether something waits for room in the connection, and flush() should follow once there is.
  bool backlogged() const { return !backlog_.empty(); }
  void flush();

  std::optional<Instant> waiting_since() override;
  void send(const AccessUnit& unit, MediaTime time, Instant due) override;

 private:
  struct Waiting {
    std::string bytes;
    std::optional<Instant> due;  // of a frame
  };
  struct Reply {
    std::string_view status = "200 OK";
    std::string headers;
    std::string_view body;
  };

  struct Stream {
    const RtpClip* clip;
    Instant origin;
    std::uint32_t first_tick;  // of its RTP clock
  };

  std::optional<Stream> stream_at(std::string_view uri) const;
  Reply answer(const RtspRequest& request);
  Reply set_up(const RtspRequest& request);
  void write(std::string_view bytes, std::optional<Instant> due);
  // Returns how many bytes the connection took.
  std::size_t offer(std::string_view bytes);
  void note_sent(std::optional<Instant> due);

  const gst::Owner<GSocket> connection_;
  const int descriptor_;
  SimulatedCameras& cameras_;
  bool over_ = false;
  std::string unread_;
  std::deque<Waiting> backlog_;

  std::optional<Stream> stream_;  // once it is set up
  std::uint32_t first_tick_ = 0;
  std::uint8_t channel_ = 0;
  gst::Owner<GSocket> udp_;
  std::optional<SimulatedFeed> feed_;
  std::uint16_t sequence_ = 0;
};

}  // namespace ocelli

#pragma once

#include <gst/rtsp/rtsp.h>

#include <atomic>
#include <deque>
#include <memory>
#include <mutex>

#include "pipeline/media/gst/owner.h"
#include "pipeline/simulator/pacer.h"
#include "pipeline/simulator/rtp_clip.h"

namespace ocelli {

// What all clients share.
struct SimulatedCameras {
  RtpClip clip;
  std::vector<Instant> origins;  // of each camera's timeline
  Lateness lateness;
};

// One client's RTSP connection, and the one stream that it plays, over that connection or over UDP. A frame
// costs one copy and, over TCP, one system call. Requests are served on the context's thread, which also
// calls close(); the pacer's thread calls the FeedSink.
class RtspSession final : public FeedSink, public std::enable_shared_from_this<RtspSession> {
 public:
  // Takes over the connection.
  RtspSession(GstRTSPConnection* connection, GMainContext* context, SimulatedCameras& cameras, Pacer& pacer);
  ~RtspSession() override;

  // The client has left, or ended its session.
  bool over() const { return over_; }
  void close();

  std::optional<Instant> waiting_since() override;
  bool send(const AccessUnit& unit, MediaTime time, Instant due) override;

 private:
  struct Waiting {
    unsigned id = 0;
    Instant due;
  };

  void serve(GstRTSPMessage* request);
  GstRTSPStatusCode answer(GstRTSPMessage* request, GstRTSPMessage* reply);
  GstRTSPStatusCode set_up(GstRTSPMessage* request, GstRTSPMessage* reply);
  void note_sent(unsigned id);

  GstRTSPConnection* const connection_;
  SimulatedCameras& cameras_;
  Pacer& pacer_;
  std::atomic<bool> over_ = false;

  // Set before the feed starts.
  std::optional<Instant> origin_;
  std::uint8_t channel_ = 0;
  gst::Owner<GSocket> udp_;
  std::optional<SimulatedFeed> feed_;

  std::mutex mutex_;  // taken before the watch's and the lateness's
  GstRTSPWatch* watch_ = nullptr;
  std::deque<Waiting> waiting_;
  std::uint16_t sequence_ = 0;
};

}  // namespace ocelli

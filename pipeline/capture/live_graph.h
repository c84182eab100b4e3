#pragma once

#include <atomic>
#include <functional>

#include "pipeline/capture/connection.h"
#include "pipeline/media/gst/unit_outlet.h"

namespace ocelli {

// What every live GStreamer source shares: its units, its faults and its end go to a listener.
class LiveGraph : public Connection {
 public:
  using Explain = std::function<Failure(const gst::Fault&)>;

  LiveGraph(ConnectionListener& listener, gst::UnitOutlet::Timing timing, Explain explain);

  gst::Graph& graph() { return graph_; }
  // Takes the video from this pad. A streaming thread may call it.
  void deliver(GstPad* source);
  void start();
  bool has_delivered() const { return has_delivered_; }

 private:
  ConnectionListener& listener_;
  std::atomic<bool> has_delivered_ = false;
  gst::UnitOutlet outlet_;
  gst::Graph graph_;  // last, so that it stops first
};

// For an RTSP or HTTP reply that is not a success.
Failure failure_of_status(unsigned status, bool has_credentials);

inline const Failure cannot_connect{
    CameraState::offline, "cannot connect: the host is unknown or unreachable, or the port is closed"};
inline const Failure connection_closed{CameraState::offline, "the camera closed the connection"};

}  // namespace ocelli

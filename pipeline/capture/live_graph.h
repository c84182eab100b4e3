#pragma once

#include <atomic>
#include <functional>

#include "pipeline/capture/connection.h"
#include "pipeline/media/gst/access_unit_outlet.h"

namespace ocelli {

// What every live GStreamer source shares: its access units, its faults and its end go to a listener.
class LiveGraph : public Connection {
 public:
  using Explain = std::function<Failure(const gst::Fault&)>;

  LiveGraph(ConnectionListener& listener, gst::AccessUnitOutlet::Timing timing, Explain explain);

  gst::Graph& graph() { return graph_; }
  // Takes the video from this pad. A streaming thread may call it.
  void deliver(GstPad* source);
  void start();
  // Counts what is about to be pushed in, which elements would gather without limit. After a no, the
  // connection has failed.
  bool has_room_for(std::size_t bytes);
  // As the outlet's.
  void expect_gap(int packets) { outlet_.expect_gap(packets); }
  bool has_delivered() const { return has_delivered_; }

 private:
  ConnectionListener& listener_;
  std::atomic<bool> has_delivered_ = false;
  std::atomic<std::size_t> pending_bytes_ = 0;  // since the last access unit
  gst::AccessUnitOutlet outlet_;
  gst::Graph graph_;  // last, so that it stops first
};

}  // namespace ocelli

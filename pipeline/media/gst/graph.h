#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <optional>
#include <string>

#include "pipeline/media/gst/owner.h"

namespace ocelli::gst {

// Starts GStreamer, once. Any thread may call it.
void initialise();

// Throws `unsupported` if the two cannot agree on a format.
void link(GstElement* from, GstElement* to);

// An error that an element posted. Its texts may hold a URI, secrets included.
struct Fault {
  GQuark domain = 0;
  int code = 0;
  std::string message;
  std::string debug;

  bool is(GstResourceError error) const { return domain == GST_RESOURCE_ERROR && code == error; }
};

// A pipeline built element by element, with no main loop. Any thread may call it; its own streaming threads
// may not stop it. Stop it before destroying whatever its elements call.
class Graph {
 public:
  // Hears the first fault, on the thread that met it.
  using FaultHandler = std::function<void(const Fault&)>;

  explicit Graph(FaultHandler on_fault = {});
  ~Graph();

  // The element stays the graph's. Throws `unsupported`, naming it, unless it is installed.
  GstElement* add(const char* factory);

  bool start();
  // Joins the streaming threads, which takes seconds if one waits for the network.
  void stop();

  std::optional<Fault> fault() const;
  // Waits until every sink element has had the end of its stream, or there is a fault.
  void wait_for_end();

 private:
  void hear(GstMessage* message);

  const FaultHandler on_fault_;
  Owner<GstElement> pipeline_;

  mutable std::mutex mutex_;  // taken last
  std::condition_variable changed_;
  std::optional<Fault> fault_;
  bool ended_ = false;
};

}  // namespace ocelli::gst

#include "pipeline/capture/live_graph.h"

#include <fmt/core.h>

#include "vision/error.h"

namespace ocelli {

LiveGraph::LiveGraph(ConnectionListener& listener, gst::UnitOutlet::Timing timing, Explain explain)
    : listener_(listener),
      outlet_({[this](AccessUnit unit, bool after_gap) {
                 has_delivered_ = true;
                 listener_.on_unit(std::move(unit), after_gap);
                 return true;
               },
               [this] { listener_.on_failure(connection_closed); }},
              timing),
      graph_([this, explain = std::move(explain)](const gst::Fault& fault) {
        listener_.on_failure(explain(fault));
      }) {}

void LiveGraph::deliver(GstPad* source) {
  try {
    outlet_.attach(graph_, source);
  } catch (const Error& error) {
    listener_.on_failure({CameraState::offline, error.what()});
  }
}

void LiveGraph::start() {
  if (!graph_.start() && !graph_.fault())
    listener_.on_failure({CameraState::offline, "the source does not start"});
}

Failure failure_of_status(unsigned status, bool has_credentials) {
  if (status == 401) {
    return {CameraState::auth_failed, has_credentials ? "the camera refused the user or password"
                                                      : "the camera needs a user and password"};
  }
  if (status == 403) return {CameraState::auth_failed, "the camera forbids this user the stream (403)"};
  if (status == 404) return {CameraState::offline, "the camera has no stream at this path (404)"};
  if (status == 461) return {CameraState::offline, "the camera does not support this transport (461)"};
  return {CameraState::offline, fmt::format("the camera answered with status {}", status)};
}

}  // namespace ocelli

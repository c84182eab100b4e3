#include "pipeline/capture/live_graph.h"

#include "pipeline/capture/failures.h"
#include "vision/error.h"

namespace ocelli {

LiveGraph::LiveGraph(ConnectionListener& listener, gst::AccessUnitOutlet::Timing timing, Explain explain)
    : listener_(listener),
      outlet_({[this](AccessUnit unit, bool after_gap) {
                 has_delivered_ = true;
                 pending_bytes_ = 0;
                 listener_.on_access_unit(std::move(unit), after_gap);
                 return true;
               },
               [this] { listener_.on_failure(failures::closed); }},
              timing, nal::Pace::live),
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

bool LiveGraph::has_room_for(std::size_t bytes) {
  // Whole pictures vanish until the first parameter sets arrive, which may take a long keyframe interval.
  constexpr std::size_t opening_allowance = 8 * max_access_unit_bytes;
  if ((pending_bytes_ += bytes) <= (has_delivered_ ? max_access_unit_bytes : opening_allowance)) return true;
  listener_.on_failure(failures::too_large);
  return false;
}

}  // namespace ocelli

#include "pipeline/capture/live_graph.h"
#include "pipeline/capture/v4l2_mode.h"
#include "vision/error.h"

namespace ocelli {

std::unique_ptr<Connection> connect_v4l2(const Source& source, ConnectionListener& listener) {
  // A device's faults name only the device, so they can be shown.
  auto live = std::make_unique<LiveGraph>(
      listener, gst::AccessUnitOutlet::Timing::arrival,
      [](const gst::Fault& fault) { return Failure{CameraState::offline, fault.message}; });
  GstElement* device = live->graph().add("v4l2src");
  g_object_set(device, "device", source_path(source.uri).c_str(), nullptr);
  // It knows its modes once it is open. If that fails, the listener has heard why.
  if (gst_element_set_state(device, GST_STATE_READY) == GST_STATE_CHANGE_FAILURE) return live;
  const gst::Owner<GstCaps> offered(gst_pad_query_caps(gst::source_pad(device).get(), nullptr));
  const gst::Owner<GstCaps> mode = choose_v4l2_mode(offered.get());
  gst_element_set_state(device, GST_STATE_NULL);
  if (!mode) throw Error(ErrorCode::unsupported, "the device offers neither MJPEG nor raw video");
  GstElement* formats = live->graph().add("capsfilter");
  g_object_set(formats, "caps", mode.get(), nullptr);
  gst::link(device, formats);
  live->deliver(gst::source_pad(formats).get());
  live->start();
  return live;
}

}  // namespace ocelli

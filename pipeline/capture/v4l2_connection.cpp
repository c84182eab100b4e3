#include "pipeline/capture/live_graph.h"

namespace ocelli {

std::unique_ptr<Connection> connect_v4l2(const Source& source, ConnectionListener& listener) {
  // A device's faults name only the device, so they can be shown.
  auto live = std::make_unique<LiveGraph>(
      listener, gst::AccessUnitOutlet::Timing::arrival,
      [](const gst::Fault& fault) { return Failure{CameraState::offline, fault.message}; });
  GstElement* device = live->graph().add("v4l2src");
  g_object_set(device, "device", source_path(source.uri).c_str(), nullptr);
  GstElement* formats = live->graph().add("capsfilter");
  // Over USB, only JPEG reaches a camera's full rate at its full size.
  gst_util_set_object_arg(G_OBJECT(formats), "caps", "image/jpeg; video/x-raw");
  gst::link(device, formats);
  live->deliver(gst::source_pad(formats).get());
  live->start();
  return live;
}

}  // namespace ocelli

#include "pipeline/media/plugins.h"

#include <gio/gio.h>

#include "pipeline/media/gst/graph.h"

namespace ocelli {
namespace {

struct Need {
  const char* package;
  const char* purpose;
  std::vector<const char*> elements;
  bool essential = true;
};

std::vector<Need> needs() {
  const char* const good = "gstreamer1.0-plugins-good";
  const char* const bad = "gstreamer1.0-plugins-bad";
  return {
      {good, "RTSP cameras", {"rtspsrc", "rtpbin", "udpsrc", "rtph264depay", "rtph265depay", "rtpjpegdepay"}},
      {good, "HTTP cameras", {"multipartdemux"}},
      {good, "files", {"qtdemux", "matroskademux", "avidemux"}},
      {good, "JPEG", {"jpegdec"}},
      {bad, "H.264 and H.265", {"h264parse", "h265parse"}},
      {"gstreamer1.0-libav", "software decoding", {"avdec_h264", "avdec_h265"}},
      {good, "V4L2 cameras", {"v4l2src"}, false},
      {good, "writing video", {"mp4mux", "jpegenc"}, false},
      {good, "the simulator", {"rtph264pay", "rtph265pay", "rtpjpegpay"}, false},
      {good, "FLV files", {"flvdemux"}, false},
      {bad, "TS and MPEG files", {"tsdemux", "mpeg4videoparse", "mpegvideoparse"}, false},
      {bad, "encoding H.265", {"x265enc"}, false},
      {"gstreamer1.0-plugins-ugly", "encoding H.264", {"x264enc"}, false},
  };
}

}  // namespace

std::vector<MissingPlugin> missing_plugins() {
  gst::initialise();
  std::vector<MissingPlugin> missing;
  for (const auto& need : needs()) {
    for (const char* element : need.elements) {
      if (gst::Owner<GstElementFactory>(gst_element_factory_find(element))) continue;
      missing.push_back({element, need.package, need.purpose, need.essential});
    }
  }
  if (!gst::Owner<GstPlugin>(gst_registry_find_plugin(gst_registry_get(), "typefindfunctions"))) {
    missing.push_back({"typefindfunctions", "gstreamer1.0-plugins-base", "files"});
  }
  if (g_tls_backend_supports_tls(g_tls_backend_get_default()) == FALSE) {
    missing.push_back({"GLib's TLS", "glib-networking", "rtsps cameras", false});
  }
  return missing;
}

std::string gstreamer_version() {
  gst::initialise();
  return gst::Owner<char>(gst_version_string()).get();
}

}  // namespace ocelli

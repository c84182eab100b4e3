#include "pipeline/media/plugins.h"

#include <gio/gio.h>

#include "pipeline/media/codec_traits.h"
#include "pipeline/media/gst/graph.h"

namespace ocelli {
namespace {

struct Need {
  std::string purpose;
  std::vector<PackagedElement> elements;
  bool essential = true;
};

std::vector<Need> needs() {
  using packages::bad;
  using packages::good;
  std::vector<Need> all = {
      {"SRTP", {{"srtpdec", bad}, {"srtpenc", bad}}, false},
      {"HTTP cameras", {{"multipartdemux", good}}},
      {"files", {{"qtdemux", good}, {"matroskademux", good}, {"avidemux", good}}},
      {"V4L2 cameras", {{"v4l2src", good}}, false},
      {"writing video", {{"mp4mux", good}}, false},
      {"FLV files", {{"flvdemux", good}}, false},
      {"TS and MPEG video", {{"tsdemux", bad}, {"mpeg4videoparse", bad}, {"mpegvideoparse", bad}}, false},
      {"other codecs over RTSP", {{"rtpmp4vdepay", good}}, false},
  };
  for (const CodecTraits& codec : codec_table()) {
    const std::string title(codec.title);
    if (codec.parser.name) all.push_back({title, {codec.parser}});
    all.push_back({"software decoding", {codec.decoder}});
    all.push_back({"the simulator", {codec.payloader}, false});
    all.push_back({"encoding " + title, {codec.encoder}, false});
  }
  return all;
}

}  // namespace

std::vector<MissingPlugin> missing_plugins() {
  gst::initialise();
  std::vector<MissingPlugin> missing;
  for (const auto& need : needs()) {
    for (const auto& [element, package] : need.elements) {
      if (gst::Owner<GstElementFactory>(gst_element_factory_find(element))) continue;
      missing.push_back({element, package, need.purpose, need.essential});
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

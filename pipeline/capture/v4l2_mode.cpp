#include "pipeline/capture/v4l2_mode.h"

#include <algorithm>
#include <cmath>
#include <tuple>

namespace ocelli {
namespace {

constexpr int wanted_width = 1280;
constexpr int wanted_height = 720;
constexpr int wanted_fps = 30;
constexpr double fluent_fps = 15;

// Less is better.
auto rank_of(const GstStructure* mode) {
  int width = 1;
  int height = 1;
  int frames = 0;
  int seconds = 1;
  gst_structure_get_int(mode, "width", &width);
  gst_structure_get_int(mode, "height", &height);
  gst_structure_get_fraction(mode, "framerate", &frames, &seconds);
  const double fps = frames > 0 ? static_cast<double>(frames) / seconds : wanted_fps;
  const double pixels = static_cast<double>(width) * height;
  // JPEG leaves room on the USB bus for other cameras.
  return std::tuple(std::max(0.0, fluent_fps - fps),
                    std::abs(std::log(pixels / (wanted_width * wanted_height))), std::abs(fps - wanted_fps),
                    !gst_structure_has_name(mode, "image/jpeg"));
}

}  // namespace

gst::Owner<GstCaps> choose_v4l2_mode(const GstCaps* offered) {
  const gst::Owner<GstCaps> usable(gst_caps_from_string("image/jpeg; video/x-raw"));
  const gst::Owner<GstCaps> modes(
      gst_caps_intersect_full(const_cast<GstCaps*>(offered), usable.get(), GST_CAPS_INTERSECT_FIRST));
  gst::Owner<GstCaps> best;
  for (unsigned i = 0; i < gst_caps_get_size(modes.get()); ++i) {
    gst::Owner<GstCaps> caps(gst_caps_copy_nth(modes.get(), i));
    GstStructure* mode = gst_caps_get_structure(caps.get(), 0);
    gst_structure_fixate_field_nearest_int(mode, "width", wanted_width);
    gst_structure_fixate_field_nearest_int(mode, "height", wanted_height);
    if (gst_structure_has_field(mode, "framerate")) {
      gst_structure_fixate_field_nearest_fraction(mode, "framerate", wanted_fps, 1);
    }
    if (!best || rank_of(mode) < rank_of(gst_caps_get_structure(best.get(), 0))) best = std::move(caps);
  }
  return best;
}

}  // namespace ocelli

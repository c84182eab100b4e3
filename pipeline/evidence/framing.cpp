#include "pipeline/evidence/framing.h"

#include <algorithm>
#include <cmath>
#include <opencv2/core.hpp>

#include "pipeline/media/frame_mats.h"

namespace ocelli {
namespace {

// How many times wider the analysed picture is than the main one, at the same height.
double widening(Size analysed, Size main) {
  return 1.0 * analysed.width * main.height / (1.0 * analysed.height * main.width);
}

double on_main_axis(double place, double share) {
  constexpr double at_edge = 0.005;
  if (share < 1 && (place <= at_edge || place >= 1 - at_edge)) return std::round(place);
  return 0.5 + (place - 0.5) * share;
}

void copy_centred(const cv::Mat& from, const cv::Mat& to) {
  const cv::Size common(std::min(from.cols, to.cols), std::min(from.rows, to.rows));
  const auto middle = [&](const cv::Mat& of) {
    return of({{(of.cols - common.width) / 2, (of.rows - common.height) / 2}, common});
  };
  middle(from).copyTo(middle(to));
}

}  // namespace

Polygon Framing::on_main(Polygon polygon) const {
  for (Point& point : polygon) point = {on_main_axis(point.x, width), on_main_axis(point.y, height)};
  return polygon;
}

std::vector<Framing> possible_framings(Size analysed, Size main) {
  constexpr double most = 4;            // as between upright and lying 16:9
  constexpr double same_shape = 0.002;  // within the margin of a privacy area
  const double wider = widening(analysed, main);
  const bool plausible = wider < most && wider > 1 / most;  // not while a size is unknown
  if (!plausible || std::abs(wider - 1) < same_shape) return {{}};
  return {{}, {.width = wider}, {.height = 1 / wider}};
}

bool framings_differ(Size analysed, Size main) {
  return std::abs(widening(analysed, main) - 1) >= 0.04;
}

std::vector<Polygon> on_main(const std::vector<Polygon>& areas, const std::vector<Framing>& framings) {
  std::vector<Polygon> all;
  for (const Framing& framing : framings) {
    for (const Polygon& area : areas) all.push_back(framing.on_main(area));
  }
  return all;
}

Image reframed(FrameView main, Framing framing, Colorimetry colorimetry) {
  if (framing == Framing{}) return Image(main);
  // By a multiple of 4, so that luma and chroma move together.
  const auto side = [](int of, double share) {
    return std::max(4, of + 4 * static_cast<int>(std::lround(of * (share - 1) / 4)));
  };
  const Size size = main.layout.size;
  Image image({{side(size.width, framing.width), side(size.height, framing.height)}, main.layout.format});
  luma_mat(image.view()).setTo(colorimetry.full_range ? 0 : 16);
  copy_centred(luma_mat(main), luma_mat(image.view()));
  if (main.layout.format == PixelFormat::gray) return image;
  chroma_mat(image.view()).setTo(cv::Scalar::all(128));
  copy_centred(chroma_mat(main), chroma_mat(image.view()));
  return image;
}

}  // namespace ocelli

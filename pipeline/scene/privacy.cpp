#include "pipeline/scene/privacy.h"

#include <opencv2/imgproc.hpp>

#include "pipeline/media/frame_mats.h"
#include "pipeline/media/still_image.h"
#include "vision/areas.h"
#include "vision/filter_kernel.h"

namespace ocelli {
namespace {

constexpr int black = 16;
constexpr int no_colour = 128;

// 255 in the areas, and for `margin` pixels around them.
Image cover_of(std::span<const Polygon> areas, Size size, int margin) {
  Image cover = rasterize(areas, size).to_image();
  cv::Mat pixels = luma_mat(cover.view());
  cv::dilate(pixels, pixels, cv::Mat(), {-1, -1}, margin);
  return cover;
}

void blank(Image& picture, std::span<const Polygon> areas, int margin) {
  if (picture.empty()) return;
  const FrameLayout& layout = picture.layout();
  luma_mat(picture.view()).setTo(black, luma_mat(cover_of(areas, layout.size, margin).view()));
  if (layout.format == PixelFormat::gray) return;
  chroma_mat(picture.view())
      .setTo(cv::Scalar::all(no_colour),
             luma_mat(cover_of(areas, layout.chroma_size(), margin / 2 + 1).view()));
}

void blank(BitPlane& plane, std::span<const Polygon> areas, int margin) {
  if (plane.empty()) return;
  const Image cover = cover_of(areas, plane.size(), margin);
  for (int y = 0; y < plane.size().height; ++y) {
    const std::uint8_t* const covered = cover.view().luma(y);
    for (int x = 0; x < plane.size().width; ++x) {
      if (covered[x] != 0) plane.row(y)[x / BitPlane::word_bits] &= ~(1U << (x % BitPlane::word_bits));
    }
  }
}

}  // namespace

void blank_privacy(FrameResult& result, const AnalysisSettings& settings) {
  if (!result.pictures || settings.privacy.empty()) return;
  // Shrinking mixes what is private into the pixels beside it, and a filter spreads it further.
  const Size kernel = filter_kernel(settings.filter).size;
  const int spread = 1 + std::max(kernel.width, kernel.height) / 2;
  auto pictures = std::make_shared<Pictures>(*result.pictures);
  blank(pictures->source, settings.privacy, 0);
  blank(pictures->thumbnail, settings.privacy, 1);
  blank(pictures->analysed, settings.privacy, spread);
  blank(pictures->mask, settings.privacy, spread);
  blank(pictures->edges, settings.privacy, spread + 1);
  result.pictures = std::move(pictures);
}

std::string blank_jpeg(std::string_view jpeg, std::span<const Polygon> areas) {
  constexpr int colour_spread = 2;  // a JPEG holds colour at half the resolution
  return edit_jpeg(jpeg, [&](cv::Mat& rgb) {
    rgb.setTo(cv::Scalar::all(0), luma_mat(cover_of(areas, {rgb.cols, rgb.rows}, colour_spread).view()));
  });
}

}  // namespace ocelli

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

PrivacyMask::PrivacyMask(std::span<const Polygon> areas, FrameLayout layout, int margin)
    : luma_(cover_of(areas, layout.size, margin)),
      chroma_(layout.format == PixelFormat::gray ? Image()
                                                 : cover_of(areas, layout.chroma_size(), margin / 2 + 1)) {}

void PrivacyMask::blank(MutableFrameView frame, Colorimetry colorimetry) const {
  luma_mat(frame).setTo(colorimetry.full_range ? 0 : black, luma_mat(luma_.view()));
  if (!chroma_.empty()) chroma_mat(frame).setTo(cv::Scalar::all(no_colour), luma_mat(chroma_.view()));
}

void blank_privacy(FrameResult& result, const AnalysisSettings& settings, Colorimetry colorimetry) {
  if (!result.pictures || settings.privacy.empty()) return;
  // Shrinking mixes what is private into the pixels beside it, and a filter spreads it further.
  const Size kernel = filter_kernel(settings.filter).size;
  const int spread = 1 + std::max(kernel.width, kernel.height) / 2;
  auto pictures = std::make_shared<Pictures>(*result.pictures);
  for (const auto& [picture, margin] :
       {std::pair(&pictures->source, 0), {&pictures->thumbnail, 1}, {&pictures->analysed, spread}}) {
    if (!picture->empty())
      PrivacyMask(settings.privacy, picture->layout(), margin).blank(picture->view(), colorimetry);
  }
  blank(pictures->mask, settings.privacy, spread);
  blank(pictures->edges, settings.privacy, spread + 1);
  result.pictures = std::move(pictures);
}

int privacy_margin(Size size) {
  return 1 + ceil_div(std::min(size.width, size.height), 360);
}

std::string blank_jpeg(std::string_view jpeg, std::span<const Polygon> areas) {
  return edit_jpeg(jpeg, [&](cv::Mat& rgb) {
    const Size size{rgb.cols, rgb.rows};
    rgb.setTo(cv::Scalar::all(0), luma_mat(cover_of(areas, size, privacy_margin(size)).view()));
  });
}

}  // namespace ocelli

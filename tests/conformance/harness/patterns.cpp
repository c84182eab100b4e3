#include "tests/conformance/harness/patterns.h"

#include <algorithm>
#include <cmath>
#include <opencv2/imgproc.hpp>

#include "tests/conformance/harness/mat.h"

namespace ocelli::testing {
namespace {

// OpenCV's generator starts out alike for close seeds.
cv::RNG generator(unsigned seed) {
  return {(seed + std::uint64_t{1}) * 0x9E3779B97F4A7C15};
}

}  // namespace

Frame drawn(Size size, const std::function<int(int x, int y)>& luma) {
  auto image = std::make_shared<Image>(FrameLayout{size, PixelFormat::gray});
  for (int y = 0; y < size.height; ++y) {
    std::uint8_t* row = image->view().luma(y);
    for (int x = 0; x < size.width; ++x) row[x] = cv::saturate_cast<std::uint8_t>(luma(x, y));
  }
  return image;
}

Frame flat(Size size, int luma) {
  auto image = std::make_shared<Image>(FrameLayout{size, PixelFormat::gray});
  luma_of(*image).setTo(luma);
  return image;
}

Frame noise(FrameLayout layout, unsigned seed, int low, int high) {
  auto image = std::make_shared<Image>(layout);
  cv::Mat bytes(1, static_cast<int>(layout.bytes()), CV_8U, image->view().data);
  generator(seed).fill(bytes, cv::RNG::UNIFORM, low, high + 1);
  return image;
}

Frame speckles(Size size, unsigned seed, double white_share, int grain) {
  const Frame dice = noise({size, PixelFormat::gray}, seed);
  const auto white_below = static_cast<int>(std::ceil(white_share * 256));
  return drawn(size,
               [&](int x, int y) { return dice->view().luma(y / grain)[x / grain] < white_below ? 255 : 0; });
}

Frame clouds(Size size, unsigned seed) {
  constexpr int grain = 7;
  const Frame coarse = noise({{size.width / grain + 2, size.height / grain + 2}, PixelFormat::gray}, seed);
  auto image = std::make_shared<Image>(FrameLayout{size, PixelFormat::gray});
  cv::resize(luma_of(*coarse), luma_of(*image), {size.width, size.height}, 0, 0, cv::INTER_CUBIC);
  return image;
}

Frame spiral(Size size, int thickness, int luma) {
  const Size cells{ceil_div(size.width, thickness), ceil_div(size.height, thickness)};
  return drawn(size, [&](int pixel_x, int pixel_y) {
    const int x = pixel_x / thickness;
    const int y = pixel_y / thickness;
    const int ring = std::min(std::min(x, cells.width - 1 - x), std::min(y, cells.height - 1 - y));
    // Cutting each ring below its top left corner, and bridging each gap there, joins the rings into one arm.
    const bool swapped = x == ring && y == ring + 1;
    return (ring % 2 == 0) != swapped ? luma : 0;
  });
}

Frame painted(const Frame& frame, Box box, int luma) {
  auto image = std::make_shared<Image>(*frame);
  cv::rectangle(luma_of(*image), cv::Rect(box.x, box.y, box.width, box.height), luma, cv::FILLED);
  return image;
}

std::vector<Frame> moving_scene(FrameLayout layout, unsigned seed, int frames) {
  const Size size = layout.size;
  const Frame still = clouds(size, seed);
  const cv::Rect whole(0, 0, size.width, size.height);
  std::vector<Frame> scene;
  for (int i = 0; i < frames; ++i) {
    auto image = std::make_shared<Image>(*noise(layout, seed * 1000 + i));
    const cv::Mat luma = luma_of(*image);
    cv::addWeighted(luma_of(*still), 0.8, luma, 0.04, 10, luma);
    const cv::Rect box(i * (size.width / 11 + 1) % size.width, size.height / 4, size.width / 5 + 1,
                       size.height / 3 + 1);
    luma(box & whole).setTo(250);
    const cv::Mat shadow = luma((box + cv::Point(0, box.height)) & whole);
    if (!shadow.empty()) shadow.convertTo(shadow, -1, 0.65);
    scene.push_back(std::move(image));
  }
  return scene;
}

std::vector<Size> awkward_sizes() {
  std::vector<Size> sizes;
  for (int width = 1; width <= 70; ++width) sizes.push_back({width, 1 + width * 7 % 23});
  for (int height = 1; height <= 70; ++height) sizes.push_back({1 + height * 11 % 41, height});
  for (int width = 1; width <= 4; ++width) {
    for (int height = 1; height <= 4; ++height) sizes.push_back({width, height});
  }
  for (const int multiple : {96, 128, 192, 240, 256, 480, 512, 1024, 2048, 4096}) {
    for (int offset = -2; offset <= 2; ++offset) sizes.push_back({multiple + offset, 9 + offset});
    for (int offset = -1; offset <= 1; ++offset) sizes.push_back({9 + offset, multiple + offset});
  }
  sizes.insert(sizes.end(),
               {{max_picture_side, 1}, {1, max_picture_side}, {max_picture_side - 1, 5}, {333, 271}});
  return sizes;
}

}  // namespace ocelli::testing

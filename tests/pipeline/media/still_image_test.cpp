#include "pipeline/media/still_image.h"

#include <gtest/gtest.h>

#include "tests/pipeline/media/sample_video.h"

namespace ocelli {
namespace {

Image decode(const std::string& file, Codec codec, const std::string& type) {
  const AccessUnit unit{
      .bytes = {reinterpret_cast<const std::uint8_t*>(file.data()), file.size()},
      .format = std::make_shared<StreamFormat>(StreamFormat{.codec = codec, .description = type}),
      .keyframe = true};
  return testing::decode_units({unit}).at(0).image;
}

Image decode_png(const std::string& file) {
  return decode(file, Codec::other, "image/png");
}

TEST(StillImage, GrayKeepsItsValues) {
  Image gray({{161, 91}, PixelFormat::gray});
  testing::busy_scene({161, 91}).render(0, gray.view());
  EXPECT_EQ(testing::distance(decode_png(encode_png(gray.view())).view(), gray.view()), 0);
  EXPECT_LT(
      testing::distance(decode(encode_jpeg(gray.view()), Codec::mjpeg, "image/jpeg").view(), gray.view()), 3);
}

TEST(StillImage, ColourSurvivesAtAnOddSize) {
  const Image frame = testing::busy_scene({161, 91}).frame(0);
  const Image png = decode_png(encode_png(frame.view()));
  ASSERT_EQ(png.layout(), frame.layout());
  EXPECT_LT(testing::distance(png.view(), frame.view()), 1.5);

  const Image jpeg = decode(encode_jpeg(frame.view()), Codec::mjpeg, "image/jpeg");
  ASSERT_EQ(jpeg.layout(), frame.layout());
  EXPECT_LT(testing::distance(jpeg.view(), frame.view()), 6);  // a JPEG's range is wider than video's
}

TEST(StillImage, TheFullRangeIsNotClippedAndEachMatrixGivesItsOwnColours) {
  // Through RGB and back as BT.601 in the limited range.
  const auto luma_after = [](int y, int u, int v, Colorimetry colorimetry) {
    Image frame(FrameLayout{{16, 16}});
    std::fill_n(frame.view().luma(), frame.layout().luma_bytes(), y);
    for (std::size_t i = 0; i < frame.layout().luma_bytes() / 2; ++i)
      frame.view().chroma()[i] = i % 2 == 0 ? u : v;
    return +decode_png(encode_png(frame.view(), colorimetry)).view().luma(8)[8];
  };
  EXPECT_NEAR(luma_after(10, 128, 128, {.full_range = true}), 25, 1);
  EXPECT_NEAR(luma_after(245, 128, 128, {.full_range = true}), 226, 1);
  EXPECT_NEAR(luma_after(245, 128, 128, {}), 235, 1);
  // Pure red, in both.
  EXPECT_NEAR(luma_after(81, 90, 240, {}), 81, 1);
  EXPECT_NEAR(luma_after(63, 102, 240, {.bt709 = true}), 81, 1);
}

}  // namespace
}  // namespace ocelli

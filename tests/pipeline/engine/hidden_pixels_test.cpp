#include "pipeline/engine/hidden_pixels.h"

#include <gtest/gtest.h>

#include <random>

#include "pipeline/scene/privacy.h"

namespace ocelli {
namespace {

const Polygon corner{{0, 0}, {0.25, 0}, {0.25, 0.25}, {0, 0.25}};

TEST(HiddenPixelsTest, TheyAreExactlyThoseWhoseBrightnessOrColourAPictureBlanks) {
  constexpr std::uint8_t untouched = 255;
  std::mt19937 random(3);
  std::uniform_real_distribution<double> share(0, 1);
  for (int trial = 0; trial < 200; ++trial) {
    const Size size{16 + trial % 53, 16 + trial % 31};
    AnalysisSettings settings{.privacy = {Polygon(3)}};
    for (Point& point : settings.privacy.front()) point = {share(random), share(random)};
    Pictures pictures{.source = Image({size})};
    std::fill_n(pictures.source.view().data, pictures.source.layout().bytes(), untouched);
    FrameResult result{.pictures = std::make_shared<Pictures>(std::move(pictures))};
    blank_privacy(result, settings);

    const FrameView blanked = result.pictures->source.view();
    BitPlane expected(size);
    for (int y = 0; y < size.height; ++y) {
      for (int x = 0; x < size.width; ++x) {
        if (blanked.luma(y)[x] != untouched || blanked.chroma(y / 2)[x] != untouched) expected.set(x, y);
      }
    }
    ASSERT_TRUE(*HiddenPixels().of(settings, size) == expected) << "trial " << trial;
  }
}

TEST(HiddenPixelsTest, TheyAreDrawnAgainOnlyForOtherAreasOrAnotherSize) {
  HiddenPixels hidden;
  EXPECT_EQ(hidden.of({}, {64, 48}), nullptr);
  const auto first = hidden.of({.ignore = {corner}}, {64, 48});
  EXPECT_TRUE(first->get(15, 11));
  EXPECT_FALSE(first->get(20, 11));
  EXPECT_EQ(hidden.of({.fps = 5, .ignore = {corner}}, {64, 48}), first);
  EXPECT_EQ(hidden.of({.ignore = {corner}}, {128, 96})->size(), (Size{128, 96}));
  EXPECT_EQ(first->size(), (Size{64, 48}));
  EXPECT_EQ(hidden.of({}, {128, 96}), nullptr);
}

}  // namespace
}  // namespace ocelli

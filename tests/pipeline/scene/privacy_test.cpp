#include "pipeline/scene/privacy.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "vision/areas.h"

namespace ocelli {
namespace {

constexpr std::uint8_t bright = 200;

Image filled(FrameLayout layout) {
  Image image(layout);
  std::fill_n(image.view().data, layout.bytes(), bright);
  return image;
}

struct PrivacyTest : ::testing::Test {
  Pictures blanked() const {
    BitPlane ones({160, 120});
    for (int i = 0; i < ones.size().pixels(); ++i) ones.set(i % 160, i / 160);
    FrameResult result{.pictures =
                           std::make_shared<Pictures>(Pictures{filled({{321, 241}}), filled({{160, 120}}),
                                                               ones, ones, filled(thumbnail_layout)})};
    blank_privacy(result, settings);
    return *result.pictures;
  }

  AnalysisSettings settings{.privacy = {{{0.1, 0.1}, {0.5, 0.13}, {0.5, 0.9}}}};
};

TEST_F(PrivacyTest, NothingOfAnAreaIsLeftInAnyPictureAndTheRestStays) {
  const Pictures pictures = blanked();
  for (const Image& image : {pictures.source, pictures.analysed, pictures.thumbnail, pictures.mask.to_image(),
                             pictures.edges.to_image()}) {
    const FrameView view = image.view();
    const auto [width, height] = view.layout.size;
    int leaks = 0;
    for (int i = 0; i < width * height; ++i) {
      const int x = i % width;
      const int y = i / width;
      if (!contains(settings.privacy[0], {(x + 0.5) / width, (y + 0.5) / height})) continue;
      const bool coloured = view.layout.format == PixelFormat::nv12 && view.chroma(y / 2)[x] != 128;
      leaks += view.luma(y)[x] > 16 || coloured ? 1 : 0;
    }
    EXPECT_EQ(leaks, 0);
    EXPECT_GE(view.luma(height / 2)[width * 55 / 100], bright);
  }
}

TEST_F(PrivacyTest, WhatAFilterSpreadsFromAnAreaIsBlankedToo) {
  settings.filter = {.kind = FilterKind::box, .size = 21};
  const Pictures pictures = blanked();
  EXPECT_EQ(pictures.analysed.view().luma(60)[89], 16);
  EXPECT_FALSE(pictures.edges.get(90, 60));
  EXPECT_EQ(pictures.source.view().luma(120)[162], bright);
}

}  // namespace
}  // namespace ocelli

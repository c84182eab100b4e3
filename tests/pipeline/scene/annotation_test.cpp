#include "pipeline/scene/annotation.h"

#include <gtest/gtest.h>

#include "tests/synthetic/synthetic_scene.h"

namespace ocelli {
namespace {

TEST(Annotation, DrawsTheMaskAndBoxesInSourcePixels) {
  const Image plain = SyntheticScene({.size = {321, 241}}).frame(0);
  auto pictures = std::make_shared<Pictures>();
  pictures->mask = BitPlane({160, 120});
  pictures->mask.set(60, 60);
  FrameReport report{.shape = {{321, 241}, 2}};
  report.result = {.blobs = {{{50, 50, 20, 20}}, {{150, 110, 10, 10}}}, .pictures = pictures};

  Image drawn = plain;
  annotate(drawn.view(), report);
  const auto changed = [&](int x, int y) {
    return drawn.view().chroma(y / 2)[x / 2 * 2] != plain.view().chroma(y / 2)[x / 2 * 2];
  };
  EXPECT_TRUE(changed(120, 120));   // the mask
  EXPECT_TRUE(changed(98, 120));    // a box's left side
  EXPECT_TRUE(changed(320, 240));   // a box at the edge
  EXPECT_FALSE(changed(110, 110));  // inside a box
  EXPECT_FALSE(changed(200, 60));
  EXPECT_EQ(drawn.view().luma(0)[0], 16);  // the caption's ground
}

TEST(Annotation, DrawsTracksZonesAndLines) {
  const Image plain = SyntheticScene().frame(0);
  Image drawn = plain;
  const AnalysisSettings settings{.zones = {{"yard", {{0.1, 0.25}, {0.3, 0.25}, {0.3, 1}}}},
                                  .lines = {{"gate", {0.5, 0}, {0.5, 1}}}};
  annotate(drawn.view(), {.shape = {{320, 240}},
                          .tracks = {{7, {240, 100, 40, 80}}},
                          .settings = std::make_shared<AnalysisSettings>(settings)});
  const auto changed = [&](int x, int y) {
    return drawn.view().chroma(y / 2)[x] != plain.view().chroma(y / 2)[x];
  };
  EXPECT_TRUE(changed(96, 150));    // the zone's right side
  EXPECT_TRUE(changed(160, 60));    // the line
  EXPECT_TRUE(changed(176, 120));   // its arrow, which points forward
  EXPECT_FALSE(changed(144, 120));  // and not back
  EXPECT_TRUE(changed(238, 150));   // the track
}

TEST(Annotation, WritesATracksClassAndConfidenceAtItsBox) {
  const auto drawn = [](const Classification& what) {
    Image picture = SyntheticScene().frame(0);
    annotate(picture.view(), {.shape = {{320, 240}}, .tracks = {{7, {100, 100, 40, 80}, what}}});
    return picture;
  };
  const Image person = drawn({ObjectClass::person, "person", 0.9F});
  for (const Classification& other :
       {Classification(), {ObjectClass::animal, "dog", 0.9F}, {ObjectClass::person, "person", 0.5F}}) {
    const Image picture = drawn(other);
    EXPECT_FALSE(same_pixels(person.view(), picture.view())) << name_of(other.kind);
  }
}

TEST(Annotation, MarksAnEventsCauseApartFromTheOthersOnAPictureOfAnotherShape) {
  const FrameReport report{.shape = {{320, 240}},
                           .tracks = {{7, {40, 100, 40, 80}}, {8, {200, 100, 40, 80}}}};
  // Of the left side of a box, in a picture that is three times as wide and twice as high.
  const auto redness = [&](const EventCause& cause, int x) {
    Image picture(FrameLayout{{960, 480}});
    mark_event(picture.view(), report, cause, "door");
    return +picture.view().chroma(140)[3 * x - 2 + 1];
  };
  for (const EventCause& cause : {EventCause{.track = 8}, {.boxes = {{195, 100, 40, 80}}}}) {
    EXPECT_EQ(redness(cause, 200), 240);
    EXPECT_EQ(redness(cause, 40), 145);
  }
  EXPECT_EQ(redness({.track = 9, .boxes = {{120, 100, 40, 80}}}, 120), 240);
}

TEST(Annotation, ACaptionHasTheCameraAndTheLocalTime) {
  const UtcTime noon{std::chrono::sys_days(std::chrono::year(2026) / 7 / 1) + std::chrono::hours(12)};
  EXPECT_EQ(caption_of("door", noon, "Europe/Paris"), "door  2026-07-01 14:00:00 CEST");
}

TEST(Annotation, FitsAFrameSmallerThanItsCaption) {
  Image tiny({{1, 1}, PixelFormat::gray});
  annotate(tiny.view(), {.shape = {{1, 1}}});
  EXPECT_EQ(tiny.view().luma()[0], 16);
}

}  // namespace
}  // namespace ocelli

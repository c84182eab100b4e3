#include "pipeline/engine/frame_timeline.h"

#include <gmock/gmock.h>

namespace ocelli {
namespace {

using namespace std::chrono_literals;
using ::testing::ElementsAre;

std::vector<std::int64_t> offsets_ms(const std::vector<MediaTime>& times) {
  FrameTimeline timeline;
  std::vector<std::int64_t> offsets;
  for (const MediaTime time : times) {
    timeline.advance(time);
    offsets.push_back(timeline.offset() / 1ms);
  }
  return offsets;
}

TEST(FrameTimeline, JumpsInEitherDirectionBecomeOneUsualStep) {
  EXPECT_THAT(offsets_ms({5h, 5h + 100ms, 200ms, 300ms, 9h, 9h + 100ms, 9h + 100ms}),
              ElementsAre(0, 100, 200, 300, 400, 500, 600));
}

TEST(FrameTimeline, LostFramesKeepTheirTime) {
  EXPECT_THAT(offsets_ms({0ms, 40ms, 2s}), ElementsAre(0, 40, 2000));
}

TEST(FrameTimeline, ANewConnectionGoesOnAfterThePause) {
  FrameTimeline timeline;
  timeline.advance(7s);
  timeline.resume_after(1min);
  timeline.advance(0s);
  EXPECT_EQ(timeline.offset(), 1min);
  EXPECT_EQ(timeline.number(), 2);
}

}  // namespace
}  // namespace ocelli

#include "pipeline/engine/real_time.h"

#include <gmock/gmock.h>

namespace ocelli {
namespace {

using namespace std::chrono_literals;
using ::testing::HasSubstr;

constexpr Seconds budget{0.2};

struct Behaviour {
  std::chrono::seconds length = 30s;
  int drop_every = 0;
  int shed_every = 0;
  int late_every = 0;
  Seconds lag_per_frame{};
};

// A camera at 25 frames a second.
WindowSummary watch(const Behaviour& camera) {
  RealTimeWindow window(20s, budget);
  const Instant start(1000s);
  for (int frame = 1; frame <= camera.length / 40ms; ++frame) {
    const Instant now = start + frame * 40ms;
    const auto every = [&](int period) { return period > 0 && frame % period == 0; };
    if (every(camera.drop_every)) {
      window.dropped(now);
    } else if (every(camera.shed_every)) {
      window.shed(now);
    } else {
      // Every third frame arrives late, which is jitter and not growth.
      window.analysed(now, every(camera.late_every) ? 300ms : 10ms,
                      frame * camera.lag_per_frame + every(3) * 500ms);
    }
  }
  return window.summary(start + camera.length);
}

TEST(RealTime, RatesLeaveOutTheBurstWithWhichAConnectionBegins) {
  RealTimeWindow window(20s, budget);
  const Instant start(1000s);
  for (int frame = -50; frame < 100; ++frame) window.received(start + std::max(frame, 0) * 40ms, 1000);
  EXPECT_NEAR(window.rates(start + 4s).fps, 25, 1e-9);
  EXPECT_NEAR(window.rates(start + 4s).bits_per_second, 200'000, 1e-3);
}

TEST(RealTime, WaitingForLaterFramesShowsInTheLatencyButIsNotLate) {
  const auto judged = [](Seconds reordering) {
    RealTimeWindow window(20s, budget);
    const Instant start(1000s);
    for (int frame = 0; frame < 150; ++frame) window.analysed(start + frame * 200ms, 610ms, {}, reordering);
    return judge_camera(window.summary(start + 30s), budget);
  };
  EXPECT_EQ(judged(600ms).verdict, Verdict::real_time);
  EXPECT_NEAR(judged(600ms).latency_p99.count(), 0.61, 0.1);
  EXPECT_EQ(judged(400ms).verdict, Verdict::behind);
}

TEST(RealTime, ShedFramesCountAgainstIt) {
  const RealTimeStatus status = judge_camera(watch({.shed_every = 2}), budget);
  EXPECT_EQ(status.verdict, Verdict::behind);
  EXPECT_THAT(status.reason, HasSubstr("250 were shed"));
}

TEST(RealTime, ASteadyCameraIsRealTime) {
  const WindowSummary summary = watch({});
  EXPECT_EQ(summary.tally.analysed, 500U);
  const RealTimeStatus status = judge_camera(summary, budget);
  EXPECT_EQ(status.verdict, Verdict::real_time);
  EXPECT_NEAR(status.latency_p99.count(), 0.010, 0.002);
}

TEST(RealTime, NothingIsSaidBeforeAWholeWindowAfterWarmUp) {
  EXPECT_EQ(judge_camera(watch({.length = 21s}), budget).verdict, Verdict::unknown);
  EXPECT_EQ(judge_camera(watch({.length = 23s}), budget).verdict, Verdict::real_time);
  EXPECT_EQ(judge_device({}, budget).verdict, Verdict::unknown);
}

TEST(RealTime, OneFrameInAHundredMayBeLateButNoMore) {
  EXPECT_EQ(judge_camera(watch({.late_every = 100}), budget).verdict, Verdict::real_time);
  EXPECT_THAT(judge_camera(watch({.late_every = 50}), budget).reason,
              HasSubstr("2.0% of the frames took over 200 ms"));
}

TEST(RealTime, AGrowingLagIsABacklogEvenWhenNothingIsDropped) {
  EXPECT_THAT(judge_camera(watch({.lag_per_frame = 1ms}), budget).reason, HasSubstr("lag"));
}

TEST(RealTime, ADeviceNeedsAllButOneFrameInAThousand) {
  const WindowSummary losing = watch({.drop_every = 250});
  EXPECT_EQ(judge_camera(losing, budget).verdict, Verdict::real_time);
  std::vector cameras(3, watch({}));
  cameras.front() = losing;
  EXPECT_THAT(judge_device(cameras, budget).reason, HasSubstr("99.87% of the frames"));
  cameras.resize(5, cameras.back());
  EXPECT_EQ(judge_device(cameras, budget).verdict, Verdict::real_time);
}

TEST(RealTime, OneStarvedCameraIsNotHiddenByMany) {
  std::vector cameras(100, watch({}));
  cameras.front() = watch({.drop_every = 50});
  EXPECT_THAT(judge_device(cameras, budget).reason, HasSubstr("one camera had 98.00%"));
}

TEST(RealTime, ANewcomerDoesNotTakeAwayTheVerdict) {
  const std::vector cameras{watch({}), watch({.length = 5s, .drop_every = 2})};
  EXPECT_EQ(judge_device(cameras, budget).verdict, Verdict::real_time);
}

}  // namespace
}  // namespace ocelli

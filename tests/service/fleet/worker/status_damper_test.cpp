#include "service/fleet/worker/status_damper.h"

#include <gtest/gtest.h>

namespace ocelli::fleet {
namespace {

using namespace std::chrono_literals;
using v1::Camera;

struct Status {
  // Whether it was written.
  bool see(const CameraStanding& seen) {
    now += 1s;
    const auto news = damper.due(stored, seen, now);
    if (!news) return false;
    stored = *news;
    damper.written(now);
    return true;
  }

  CameraStanding stored;
  StatusDamper damper;
  Instant now{};
};

TEST(StatusDamper, TakesRetriesAndDriftForNoChange) {
  Status status;
  EXPECT_TRUE(status.see({.state = Camera::OFFLINE, .reason = "404"}));
  EXPECT_FALSE(status.see({.state = Camera::CONNECTING}));
  EXPECT_FALSE(status.see({.state = Camera::OFFLINE, .reason = "404"}));
  EXPECT_TRUE(status.see({.state = Camera::OFFLINE, .reason = "503"}));
  EXPECT_TRUE(status.see({.state = Camera::PARKED, .reason = "0.25 cores left"}));
  EXPECT_FALSE(status.see({.state = Camera::PARKED, .reason = "0 cores left"}));
  EXPECT_TRUE(status.see({.state = Camera::CONNECTING}));
}

TEST(StatusDamper, WritesALostMainStreamAndNotItsRetries) {
  Status status;
  const auto main_is = [&](v1::MainStream::State state, const char* profile = "1920x1080@25:h264:4M") {
    status.now += 1min;
    return status.see({.state = Camera::STREAMING, .learned_main_profile = profile, .main_state = state});
  };
  EXPECT_TRUE(main_is(v1::MainStream::STREAMING));
  EXPECT_FALSE(main_is(v1::MainStream::STREAMING, "1920x1080@24:h264:4500k"));
  EXPECT_TRUE(main_is(v1::MainStream::OFFLINE));
  EXPECT_FALSE(main_is(v1::MainStream::CONNECTING));
  EXPECT_TRUE(main_is(v1::MainStream::STREAMING));
}

TEST(StatusDamper, WritesOnlyAProfileThatCostsDifferently) {
  Status status;
  const auto sends = [&](const char* profile) {
    status.now += 1min;
    return status.see({.state = Camera::STREAMING, .learned_profile = profile});
  };
  EXPECT_TRUE(sends("640x360@25:h264"));
  EXPECT_TRUE(sends("640x360@25:h264:1M"));
  EXPECT_FALSE(sends("640x360@24:h264:1300k"));
  EXPECT_TRUE(sends("640x360@15:h264:1M"));
  EXPECT_TRUE(sends("640x360@15:h265:1M"));
  EXPECT_TRUE(sends(""));
}

TEST(StatusDamper, HoldsAFlappingCameraToATrickleThatEndsWithTheTruth) {
  Status status;
  int writes = 0;
  for (int second = 0; second < 600; ++second)
    writes += status.see({.state = second % 2 == 0 ? Camera::STREAMING : Camera::STALLED}) ? 1 : 0;
  EXPECT_LE(writes, StatusDamper::burst + 600s / StatusDamper::refill);
  status.now += 20s;
  EXPECT_TRUE(status.see({.state = Camera::OFFLINE}));
  EXPECT_TRUE(status.see({.state = Camera::CONNECTING, .observed_generation = 2}));
}

TEST(StatusDamper, AFlappingVerdictDoesNotDelayAChangeOfState) {
  Status status;
  for (int second = 0; second < 100; ++second)
    status.see({.state = Camera::STREAMING, .real_time = second % 2 == 0});
  EXPECT_TRUE(status.see({.state = Camera::OFFLINE}));
}

}  // namespace
}  // namespace ocelli::fleet

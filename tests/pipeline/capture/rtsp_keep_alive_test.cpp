#include <gmock/gmock.h>

#include "pipeline/capture/rtsp/keep_alive.h"

namespace ocelli::rtsp {
namespace {

using namespace std::chrono_literals;
using enum KeepAlive::Sign;
using ::testing::ElementsAre;

struct KeepAliveTest : ::testing::Test {
  void connect() { keep_alive.emplace(6s, true, habits, now); }

  std::vector<KeepAlive::Sign> signs_within(int seconds, bool answered = true) {
    std::vector<KeepAlive::Sign> signs;
    while (seconds-- > 0) {
      if (const auto sign = keep_alive->due(now += 1s)) signs.push_back(*sign);
      if (answered) keep_alive->hear_reply(true);
    }
    return signs;
  }

  RtspHabits habits;
  Instant now = Instant{} + 1h;
  std::optional<KeepAlive> keep_alive;
};

TEST_F(KeepAliveTest, AnUnansweredRequestIsJoinedByTheOtherKind) {
  connect();
  EXPECT_THAT(signs_within(6), ElementsAre(report, get_parameter));
  EXPECT_THAT(signs_within(12, false), ElementsAre(report, get_parameter, report, options, get_parameter));
}

TEST_F(KeepAliveTest, WhatACameraHangsUpOnIsWithheldFromItsNextSession) {
  connect();
  signs_within(6);
  keep_alive->hear_hang_up(now);
  connect();
  EXPECT_THAT(signs_within(8), ElementsAre(report, options, report));
  keep_alive->hear_hang_up(now);
  connect();
  EXPECT_THAT(signs_within(6), ElementsAre(options));
  EXPECT_FALSE(keep_alive->may_report(now));

  keep_alive->hear_hang_up(now + 1s);
  connect();
  EXPECT_THAT(signs_within(6), ElementsAre(report, get_parameter));
}

TEST_F(KeepAliveTest, AReportIsSuspectedWhenTheCameraHangsUpOnEitherRequestAfterIt) {
  const auto hangs_up_on_first_request = [&] {
    connect();
    auto signs = signs_within(6, false);
    keep_alive->hear_hang_up(now);
    return signs;
  };
  EXPECT_THAT(hangs_up_on_first_request(), ElementsAre(report, get_parameter));
  EXPECT_THAT(hangs_up_on_first_request(), ElementsAre(report, options));
  EXPECT_THAT(hangs_up_on_first_request(), ElementsAre(get_parameter));
  EXPECT_THAT(hangs_up_on_first_request(), ElementsAre(options));
  connect();
  EXPECT_THAT(signs_within(12), ElementsAre(report, report));
}

TEST_F(KeepAliveTest, AKindOfSignIsWithheldIfVideoStoppedAtTheFirstOfThem) {
  connect();
  signs_within(8);
  keep_alive->hear_end(now, now + 6s);
  connect();
  EXPECT_THAT(signs_within(2), ElementsAre(report));
  keep_alive->hear_end(now, now);  // closed by us
  connect();
  EXPECT_THAT(signs_within(2), ElementsAre(report));
  keep_alive->hear_end(now, now + 6s);
  connect();
  EXPECT_THAT(signs_within(6), ElementsAre(get_parameter));
}

TEST_F(KeepAliveTest, NothingIsWithheldAfterASessionThatFellSilent) {
  habits.hangs_up_on_reports = true;
  connect();
  EXPECT_THAT(signs_within(6), ElementsAre(get_parameter));
  connect();
  EXPECT_THAT(signs_within(6), ElementsAre(report, get_parameter));
}

}  // namespace
}  // namespace ocelli::rtsp

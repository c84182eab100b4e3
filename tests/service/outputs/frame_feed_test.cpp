#include "service/outputs/frame_feed.h"

#include <gtest/gtest.h>

namespace ocelli {
namespace {

TEST(FrameFeed, ASlowSubscriberLosesTheOldestAndIsToldWhileOthersLoseNothing) {
  FrameFeed feed;
  FrameFeed::Subscription slow(feed, {"a"}, 2);
  FrameFeed::Subscription all(feed, {});
  for (int frame = 1; frame <= 5; ++frame) {
    feed.publish("a", {.frame = frame});
    feed.publish("b", {.frame = frame});
  }
  const auto first = slow.next({}).value();
  EXPECT_EQ(first.report.frame, 4);
  EXPECT_EQ(first.missed, 3);
  EXPECT_EQ(slow.next({}).value().missed, 0);
  EXPECT_FALSE(slow.next({}));
  EXPECT_EQ(feed.missed(), 3U);

  int received = 0;
  while (const auto frame = all.next({})) received += frame->missed == 0 ? 1 : 0;
  EXPECT_EQ(received, 10);
}

}  // namespace
}  // namespace ocelli

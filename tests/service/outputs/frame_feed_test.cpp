#include "service/outputs/frame_feed.h"

#include <gtest/gtest.h>

namespace ocelli {
namespace {

TEST(FrameFeed, ASlowSubscriberLosesTheOldestAndIsToldWhileOthersLoseNothing) {
  FrameFeed feed;
  FrameFeed::Subscription slow(feed, {"a"});
  FrameFeed::Subscription all(feed, {});
  constexpr int frames = FrameFeed::depth + 3;
  int received = 0;
  for (int frame = 1; frame <= frames; ++frame) {
    feed.publish("a", {.frame = frame});
    feed.publish("b", {.frame = frame});
    while (const auto fed = all.next({})) received += fed->missed == 0 ? 1 : 0;
  }
  EXPECT_EQ(received, 2 * frames);

  const auto first = slow.next({}).value();
  EXPECT_EQ(first.report.frame, 4);
  EXPECT_EQ(first.missed, 3);
  for (std::size_t i = 1; i < FrameFeed::depth; ++i) EXPECT_EQ(slow.next({}).value().missed, 0);
  EXPECT_FALSE(slow.next({}));
  EXPECT_EQ(feed.missed(), 3U);
}

}  // namespace
}  // namespace ocelli

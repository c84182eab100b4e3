#include "pipeline/engine/access_unit_queue.h"

#include <gtest/gtest.h>
#include <rapidcheck.h>

namespace ocelli {
namespace {

QueuedAccessUnit unit(int number, bool keyframe) {
  return {{.time = MediaTime(number), .keyframe = keyframe}};
}

TEST(AccessUnitQueue, AFullQueueDropsToTheNextKeyframe) {
  AccessUnitQueue queue;
  int number = 0;
  while (queue.size() < AccessUnitQueue::max_units)
    ASSERT_EQ(queue.push(unit(number++, queue.empty()), false), 0U);
  EXPECT_EQ(queue.push(unit(number++, false), false), 1U);
  queue.pop();
  EXPECT_EQ(queue.push(unit(number++, false), false), 1U);
  EXPECT_EQ(queue.push(unit(number++, true), false), 0U);
  EXPECT_EQ(queue.push(unit(number, true), false), AccessUnitQueue::max_units);
}

TEST(AccessUnitQueue, AKeyframeReplacesAnOldBacklogButNotABurst) {
  const auto discarded = [](std::chrono::milliseconds apart) {
    AccessUnitQueue queue;
    std::size_t count = 0;
    for (int i = 0; i <= 25; ++i) {
      QueuedAccessUnit next = unit(i, i % 25 == 0);
      next.unit.arrival += i * apart;
      count += queue.push(next, false);
    }
    return count;
  };
  EXPECT_EQ(discarded(std::chrono::milliseconds(40)), 25U);
  EXPECT_EQ(discarded(std::chrono::milliseconds(1)), 0U);
}

TEST(AccessUnitQueue, WhileOpeningOnlyTheLatestGroupWaits) {
  AccessUnitQueue queue;
  for (int i = 0; i < 500; ++i) queue.push(unit(i, i % 300 == 0), true);
  EXPECT_EQ(queue.front().unit.time.count(), 300);
  EXPECT_EQ(queue.size(), 200U);
}

TEST(AccessUnitQueue, WhatComesOutCanBeDecodedAndEveryUnitIsAccountedFor) {
  EXPECT_TRUE(rc::check([](const std::vector<std::uint8_t>& steps) {
    AccessUnitQueue queue;
    int pushed = 0;
    std::size_t gone = 0;
    std::int64_t decodable = -1;  // the unit that may follow without being a keyframe
    for (const std::uint8_t step : steps) {
      for (int i = 0; i < step % 40; ++i, ++pushed) gone += queue.push(unit(pushed, pushed % 25 == 3), false);
      RC_ASSERT(queue.size() <= AccessUnitQueue::max_units);
      for (int i = 0; i < step / 10 && !queue.empty(); ++i, ++gone) {
        const AccessUnit next = queue.pop().unit;
        RC_ASSERT(next.keyframe || next.time.count() == decodable);
        decodable = next.time.count() + 1;
      }
      if (step % 7 == 0) {
        gone += queue.skip_to_keyframe();
        decodable = -1;
      }
    }
    RC_ASSERT(gone + queue.size() == static_cast<std::size_t>(pushed));
  }));
}

TEST(AccessUnitQueueClearTest, NotEvenAKeyframeStaysAndOnlyAKeyframeFollows) {
  AccessUnitQueue queue;
  queue.push({{.keyframe = true}}, false);
  EXPECT_EQ(queue.clear(), 1U);
  EXPECT_EQ(queue.push({}, false), 1U);
  EXPECT_TRUE(queue.empty());
}

}  // namespace
}  // namespace ocelli

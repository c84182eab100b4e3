#include "pipeline/base/worker_pool.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <future>

#include "tests/support/eventually.h"

namespace ocelli {
namespace {

TEST(WorkerPoolTest, HigherRanksGoFirstAndEqualsInOrder) {
  std::string order;
  {
    WorkerPool pool("test", 1);
    pool.post([&] {
      for (const char name : std::string("aBcDe"))
        pool.post([&order, name] { order += name; }, name < 'a' ? 1 : -1);
    });
  }
  EXPECT_EQ(order, "BDace");
}

using Step = WorkerPool::Step;

// The order of the steps of tasks a to d, of three steps each.
std::string order_of_steps(int depth) {
  std::string order;
  {
    WorkerPool pool("test", 1, depth);
    pool.post([&] {
      for (const char name : std::string("abcd")) {
        pool.post_steps([&order, name, left = 3]() mutable {
          order += name;
          return --left > 0 ? Step::more : Step::last;
        });
      }
    });
  }
  return order;
}

TEST(WorkerPoolTest, AThreadTakesTurnsAmongAsManyTasksAsItsDepth) {
  EXPECT_EQ(order_of_steps(1), "aaabbbcccddd");
  EXPECT_EQ(order_of_steps(2), "abababcdcdcd");
  EXPECT_EQ(order_of_steps(4), "abcdabcdabcd");
}

TEST(WorkerPoolTest, ATaskThatWaitsHoldsUpNoOtherAndIsFinishedBeforeTheEnd) {
  bool released = false;
  bool finished = false;
  std::promise<void> waits;
  {
    WorkerPool pool("test", 1, 2);
    pool.post_steps([&, tries = 0]() mutable {
      if (++tries == 3) waits.set_value();
      finished = released;
      return finished ? Step::last : Step::waiting;
    });
    waits.get_future().wait();
    pool.post([&] { released = true; });
  }
  EXPECT_TRUE(finished);
}

TEST(WorkerPoolTest, SharedWorkIsAllDoneOnceAndSmallWorkStaysOnTheCaller) {
  for (const int threads : {0, 1, 3}) {
    WorkerPool pool("test", threads);
    for (const std::size_t count : {0, 1, 7, 8, 9, 101}) {
      std::vector<int> calls(count);
      std::vector<std::thread::id> callers(count);
      pool.share(count, 4, [&](std::size_t i) {
        ++calls[i];
        callers[i] = std::this_thread::get_id();
      });
      EXPECT_EQ(calls, std::vector(count, 1));
      const auto own = std::ranges::count(callers, std::this_thread::get_id());
      EXPECT_TRUE(own == std::ssize(callers) || (threads > 0 && count >= 8)) << count;
    }
  }
}

TEST(WorkerPoolTest, SharedWorkRunsSideBySide) {
  WorkerPool pool("test", 3);
  std::atomic<int> inside = 0;
  pool.share(4, 1, [&](std::size_t) {
    ++inside;
    EXPECT_TRUE(testing::eventually([&] { return inside == 4; }));
  });
}

TEST(WorkerPoolTest, SharedWorkDoesNotWaitForAThreadThatIsHeldUp) {
  std::atomic<bool> shared = false;
  WorkerPool pool("test", 1);
  pool.post([&] { EXPECT_TRUE(testing::eventually([&] { return shared.load(); })); });
  int calls = 0;
  pool.share(2, 1, [&](std::size_t) { ++calls; });
  shared = true;
  EXPECT_EQ(calls, 2);
}

}  // namespace
}  // namespace ocelli

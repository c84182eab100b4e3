#include "pipeline/schedule/worker_pool.h"

#include <gtest/gtest.h>

#include <set>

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
      EXPECT_EQ(std::set(callers.begin(), callers.end()).size() > 1, threads > 0 && count >= 8) << count;
    }
  }
}

}  // namespace
}  // namespace ocelli

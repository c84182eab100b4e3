#include "pipeline/schedule/worker_pool.h"

#include <gtest/gtest.h>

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

}  // namespace
}  // namespace ocelli

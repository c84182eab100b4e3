#include "bench/harness/isolation.h"

#include <gtest/gtest.h>

#include <csignal>

namespace ocelli::bench {
namespace {

class Isolation : public ::testing::Test {
 protected:
  std::optional<Failure> run(void (*measure)(Session&)) {
    return run_isolated({.rows = {"peer"}}, measure,
                        [this](const Record& record) { records.push_back(record); });
  }

  Records records;
};

TEST_F(Isolation, ASubjectThatDiesKeepsItsRecordsSoFar) {
  const auto failure = run([](Session& session) {
    session.cell({"part", "peer", "1x1", "work"}, [](Record& record) { record.values = {{"seconds", 0.1}}; });
    std::raise(SIGKILL);
  });
  ASSERT_TRUE(failure);
  EXPECT_EQ(failure->reason, "it ended with SIGKILL");
  EXPECT_EQ(find_value(records, {"part", "peer", "1x1", "work"}, "seconds"), 0.1);
}

TEST_F(Isolation, ACellThatFailsCostsOnlyItself) {
  EXPECT_FALSE(run([](Session& session) {
    session.cell({"part", "peer"}, [](Record&) { throw Error(ErrorCode::unsupported, "two\nlines"); });
    session.cell({"part", "not chosen"}, [](Record&) {});
    session.cell({"part", "peer too"}, [](Record&) {});
  }));
  ASSERT_EQ(records.size(), 2);
  EXPECT_EQ(records[0].note, "two\nlines");
  EXPECT_EQ(records[0].error, ErrorCode::unsupported);
  EXPECT_TRUE(records[1].measured());
}

TEST_F(Isolation, ALostDeviceEndsTheSubject) {
  const auto failure = run([](Session& session) {
    session.cell({"part", "peer"}, [](Record&) { throw Error(ErrorCode::device_failed, "lost"); });
    session.cell({"part", "peer too"}, [](Record&) {});
  });
  ASSERT_TRUE(failure);
  EXPECT_EQ(failure->code, ErrorCode::device_failed);
  EXPECT_TRUE(records.empty());
}

}  // namespace
}  // namespace ocelli::bench

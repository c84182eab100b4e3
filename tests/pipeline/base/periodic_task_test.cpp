#include "pipeline/base/periodic_task.h"

#include <gmock/gmock.h>
#include <spdlog/pattern_formatter.h>
#include <spdlog/sinks/ringbuffer_sink.h>
#include <spdlog/spdlog.h>

#include <atomic>
#include <stdexcept>

#include "tests/support/eventually.h"

namespace ocelli {
namespace {

using namespace std::chrono_literals;
using ::testing::ElementsAre;
using testing::eventually;

// Keeps what an operator sees at the default level.
struct Logged : ::testing::Test {
  Logged() {
    auto logger = std::make_shared<spdlog::logger>("test", sink);
    logger->set_formatter(
        std::make_unique<spdlog::pattern_formatter>("%l %v", spdlog::pattern_time_type::utc, ""));
    spdlog::set_default_logger(logger);
  }
  ~Logged() override { spdlog::set_default_logger(usual); }

  std::vector<std::string> lines() const { return sink->last_formatted(); }

  std::shared_ptr<spdlog::logger> usual = spdlog::default_logger();
  std::shared_ptr<spdlog::sinks::ringbuffer_sink_mt> sink =
      std::make_shared<spdlog::sinks::ringbuffer_sink_mt>(100);
};

struct FailureLogTest : Logged {
  FailureLog log{"no round"};
  Instant start = Instant::clock::now();
};

TEST_F(FailureLogTest, ALastingFailureIsRepeatedOnceAMinuteWithItsCount) {
  for (int second = 0; second < 100; ++second) log.failed("disk full", start + second * 1s);
  log.succeeded();
  log.succeeded();
  EXPECT_THAT(lines(), ElementsAre("warning no round: disk full",
                                   "warning no round: disk full (and 59 more since the last warning)",
                                   "info recovered from: no round"));
}

TEST_F(FailureLogTest, ANewCauseShowsAtOnceButEverNewCausesDoNotFlood) {
  for (int i = 0; i < 50; ++i) log.failed("try " + std::to_string(i), start);
  ASSERT_EQ(lines().size(), FailureLog::causes_per_period);
  EXPECT_EQ(lines()[1], "warning no round: try 1");
}

TEST_F(FailureLogTest, AFailureThatComesAndGoesDoesNotFlood) {
  for (int second = 0; second < 50; ++second) {
    log.failed("busy", start + second * 1s);
    log.succeeded();
  }
  EXPECT_THAT(lines(), ElementsAre("warning no round: busy", "info recovered from: no round"));
}

using PeriodicTaskTest = Logged;

TEST_F(PeriodicTaskTest, GoesOnAfterFailuresAndWarnsOfThem) {
  std::atomic<int> steps = 0;
  const PeriodicTask task("no round", 1ms, [&](const std::stop_token&) {
    if (++steps <= 3) throw std::runtime_error("disk full");
  });
  ASSERT_TRUE(eventually([&] { return steps > 4; }));
  EXPECT_THAT(lines(), ElementsAre("warning no round: disk full", "info recovered from: no round"));
}

TEST_F(PeriodicTaskTest, StepsAtOnceAndWhenWokenEvenJustBeforeItStops) {
  std::atomic<int> steps = 0;
  {
    PeriodicTask task("no round", 1h, [&](const std::stop_token&) { ++steps; });
    ASSERT_TRUE(eventually([&] { return steps == 1; }));
    task.wake();
  }
  EXPECT_EQ(steps, 2);
}

}  // namespace
}  // namespace ocelli

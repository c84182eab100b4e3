#include "service/fleet/api/event_merge.h"

#include <random>

#include "tests/service/failure.h"
#include "tests/service/fleet/pretend_workers.h"
#include "tests/service/parse_message.h"

namespace ocelli::fleet {
namespace {

using namespace std::chrono_literals;
using ::testing::ElementsAre;
using ::testing::IsEmpty;
using testing::Text;
using ::testing::UnorderedElementsAre;
using State = testing::PretendLog::State;

constexpr std::uint64_t start_us = 1'700'000'000'000'000;  // when each stream begins

class EventMergeTest : public ::testing::Test {
 protected:
  void subscribe(const std::string& request = {}) {
    merge.emplace(workers, Text{request}, UtcTime(std::chrono::microseconds(start_us)),
                  [this] { return workers.now; });
  }
  void resume() { subscribe("resume_token: '" + last.resume_token() + "'"); }

  // Events as a1, a2 ..., and gaps by their size.
  std::vector<std::string> listen(std::chrono::seconds span = 2s, std::size_t most = 1000) {
    std::vector<std::string> heard;
    for (const auto end = workers.now + span; workers.now < end && heard.size() < most;) {
      const auto reply = merge->next(100ms);
      if (!reply) continue;
      last = *reply;
      if (last.missed_events() > 0) heard.push_back("gap" + std::to_string(last.missed_events()));
      if (!last.has_event()) continue;
      heard.push_back(last.event().worker() + std::to_string(last.event().frame()));
      ids.push_back(last.event().id());
    }
    return heard;
  }

  testing::PretendWorkers workers;
  testing::PretendLog& a = workers.logs["a"];
  testing::PretendLog& b = workers.logs["b"];
  std::optional<EventMerge> merge;
  v1::StreamEventsResponse last;
  std::vector<std::string> ids;
};

TEST_F(EventMergeTest, StartsWithTheNextEventWhateverTheWorkersClocksSay) {
  a.times_us = {start_us + 9'000'000};
  subscribe();
  EXPECT_FALSE(merge->settled());
  EXPECT_THAT(listen(), IsEmpty());
  EXPECT_TRUE(merge->settled());
  a.times_us.push_back(start_us + 9'000'001);
  b.times_us = {start_us - 9'000'000};
  EXPECT_THAT(listen(), UnorderedElementsAre("a2", "b1"));
}

TEST_F(EventMergeTest, AWorkerThatSleptThroughTheStartGivesWhatCameAfterIt) {
  a.times_us = {start_us - 1};
  a.state = State::suspended;
  subscribe();
  listen();
  EXPECT_FALSE(merge->settled());
  merge->settle();
  listen();
  EXPECT_THAT(last.unreachable(), ElementsAre("a"));

  a.times_us.push_back(start_us);
  a.state = State::up;
  resume();
  EXPECT_THAT(listen(), ElementsAre("a2"));
  EXPECT_THAT(last.unreachable(), IsEmpty());
}

TEST_F(EventMergeTest, ReadsAJoinerFromItsFirstEventButNotAnOldVolumesPast) {
  subscribe();
  listen();
  workers.logs["c"].times_us = {start_us - 1'000'000, start_us + 1};
  workers.logs["d"].times_us = {start_us - 3'600'000'000, start_us + 1};
  EXPECT_THAT(listen(), UnorderedElementsAre("c1", "c2", "d2"));
}

TEST_F(EventMergeTest, NamesASilentWorkerAndNoIdleOne) {
  subscribe();
  listen(30s);
  EXPECT_THAT(merge->heartbeat().unreachable(), IsEmpty());
  a.state = State::suspended;
  a.times_us = {start_us};
  b.times_us = {start_us};
  EXPECT_THAT(listen(10s), ElementsAre("b1"));
  EXPECT_THAT(last.unreachable(), ElementsAre("a"));
  a.state = State::up;
  EXPECT_THAT(listen(), ElementsAre("a1"));
  EXPECT_THAT(last.unreachable(), IsEmpty());
}

TEST_F(EventMergeTest, ASlowSubscriberHoldsTheWorkersBackAndIsNotTheirFault) {
  a.times_us.assign(100'000, start_us);
  subscribe("from_oldest: true");
  listen(2s, 3);
  workers.now += 1h;
  EXPECT_THAT(listen(2s, 1), ElementsAre("a4"));
  EXPECT_THAT(last.unreachable(), IsEmpty());
  EXPECT_LT(workers.replies, 10);
}

TEST_F(EventMergeTest, AWorkerThatReturnsEmptyIsAGapAndItsNewEventsHaveNewIds) {
  a.times_us = {start_us, start_us + 1};
  subscribe("from_oldest: true");
  EXPECT_THAT(listen(), ElementsAre("a1", "a2"));
  const auto before = last;
  a = {.times_us = {start_us + 5, start_us + 6, start_us + 7}, .tag = 2, .run = "second"};
  EXPECT_THAT(listen(), ElementsAre("gap1", "a1", "a2", "a3"));
  EXPECT_EQ(std::set(ids.begin(), ids.end()).size(), 5U);

  last = before;
  resume();
  EXPECT_THAT(listen(), ElementsAre("gap1", "a1", "a2", "a3"));
  subscribe("after_event_id: '" + before.event().id() + "'");
  EXPECT_THAT(listen(), ElementsAre("gap1", "a1", "a2", "a3"));
  a.times_us.resize(1);
  subscribe("after_event_id: '" + before.event().id() + "'");
  EXPECT_THAT(listen(), ElementsAre("gap1", "a1"));
}

TEST_F(EventMergeTest, TellsWhatRetentionRemovedUnlessTheOldestWasAskedFor) {
  a = {.times_us = {1, 2}, .removed = 1};
  subscribe("from_oldest: true");
  EXPECT_THAT(listen(), ElementsAre("a2"));
  a = {.times_us = {1, 2, 3, 4, 5}, .removed = 4};
  resume();
  EXPECT_THAT(listen(), ElementsAre("gap2", "a5"));

  subscribe();
  listen();
  workers.logs["c"] = {.times_us = std::vector(4, start_us), .removed = 3};
  EXPECT_THAT(listen(), ElementsAre("gap3", "c4"));
}

TEST_F(EventMergeTest, KeepsThePlaceOfAWorkerThatLeaves) {
  a.times_us = {1};
  subscribe("from_oldest: true");
  listen();
  a.state = State::down;
  listen();
  EXPECT_THAT(last.unreachable(), ElementsAre("a"));
  workers.logs.erase("a");
  listen();
  EXPECT_THAT(last.unreachable(), IsEmpty());
  workers.logs["a"].times_us = {1, 2};
  resume();
  EXPECT_THAT(listen(), ElementsAre("a2"));
}

TEST_F(EventMergeTest, GoesOnAfterAnEventAsAListWould) {
  a.times_us = {10, 20, 30};
  b.times_us = {20, 20, 21};
  workers.logs["c"].times_us = {19, 20};
  subscribe("after_event_id: '" + FleetEventId{"b", 1, 20}.text() + "'");
  EXPECT_THAT(listen(), UnorderedElementsAre("a3", "b2", "b3", "c2"));
}

TEST_F(EventMergeTest, RefusesWhatOneMachineWould) {
  for (const char* request :
       {"resume_token: 'x'", "after_event_id: '000000000001'", "cameras: '/'", "types: 99"}) {
    EXPECT_THAT([&] { subscribe(request); }, testing::fails_with(ErrorCode::invalid_argument)) << request;
  }
}

TEST_F(EventMergeTest, GivesEveryEventOnceAndInOrderThroughAnyFailuresAndResumptions) {
  std::mt19937 random(8);  // NOLINT(cert-msc32-c,cert-msc51-cpp): to be repeatable
  std::map<char, int> counts;
  const auto check = [&](const std::vector<std::string>& heard) {
    for (const auto& event : heard) ASSERT_EQ(event.substr(1), std::to_string(++counts[event[0]]));
  };
  subscribe();
  listen();
  last = merge->heartbeat();
  for (std::uint64_t step = 0; step < 2000; ++step) {
    auto& log = workers.logs[std::string(1, static_cast<char>('a' + random() % (2 + step / 500)))];
    log.times_us.insert(log.times_us.end(), random() % 3, start_us + step);
    if (random() % 4 == 0) log.state = static_cast<State>(random() % 3);
    if (random() % 20 == 0) log.run = std::to_string(step);
    if (random() % 10 == 0) resume();
    check(listen(std::chrono::seconds(random() % 3), random() % 4));
  }
  for (auto& entry : workers.logs) entry.second.state = State::up;
  check(listen(20s));
  for (const auto& [name, log] : workers.logs) EXPECT_EQ(counts[name[0]], log.newest()) << name;
}

}  // namespace
}  // namespace ocelli::fleet

#include "service/fleet/api/event_list.h"

#include "tests/service/failure.h"
#include "tests/service/fleet/pretend_workers.h"
#include "tests/service/parse_message.h"

namespace ocelli::fleet {
namespace {

using ::testing::ElementsAre;
using testing::fails_with;
using testing::Text;

class EventListTest : public ::testing::Test {
 protected:
  // Each event as a1, a2 ...; it turns `request` to the next page.
  std::vector<std::string> turn(v1::ListEventsRequest& request) {
    page = list_events(workers, request);
    request.set_page_token(page.next_page_token());
    std::vector<std::string> events;
    for (const auto& event : page.events()) events.push_back(event.worker() + std::to_string(event.frame()));
    return events;
  }

  std::vector<std::string> all(v1::ListEventsRequest request) {
    std::vector<std::string> events;
    do {
      std::ranges::move(turn(request), std::back_inserter(events));
      EXPECT_TRUE(page.next_page_token().empty() || page.events_size() == request.page_size());
    } while (!request.page_token().empty());
    return events;
  }

  testing::PretendWorkers workers;
  v1::ListEventsResponse page;
};

TEST_F(EventListTest, PagesOfAnySizeAreFullAndMakeOneListByTime) {
  workers.logs["a"].times_us = {1, 4};
  workers.logs["b"].times_us = {2, 4, 100};
  workers.logs["empty"];
  std::vector<std::string> expected = {"a1", "b1", "a2", "b2"};
  for (int i = 1; i <= 40; ++i) {
    workers.logs["c"].times_us.push_back(10 + i);
    expected.push_back("c" + std::to_string(i));
  }
  expected.emplace_back("b3");
  for (const std::string size : {"1", "2", "7", "30", "45", "46"}) {
    EXPECT_EQ(all(Text{"page_size: " + size}), expected) << size;
    EXPECT_EQ(all(Text{"newest_first: true page_size: " + size}),
              std::vector(expected.rbegin(), expected.rend()))
        << size;
  }
}

TEST_F(EventListTest, NewEventsStayOffOlderPages) {
  workers.logs["a"].times_us = {5, 6};
  workers.logs["b"].times_us = {1};
  workers.logs["c"];
  v1::ListEventsRequest request = Text{"newest_first: true page_size: 1"};
  EXPECT_THAT(turn(request), ElementsAre("a2"));
  for (auto& entry : workers.logs) entry.second.times_us.push_back(9);
  EXPECT_THAT(all(request), ElementsAre("a1", "b1"));
}

TEST_F(EventListTest, NamesAWorkerThatIsDownAndKeepsItsPlace) {
  workers.logs["a"].times_us = {1, 3};
  workers.logs["b"].times_us = {2, 4};
  v1::ListEventsRequest request = Text{"page_size: 1"};
  EXPECT_THAT(turn(request), ElementsAre("a1"));
  workers.logs["a"].state = testing::PretendLog::State::down;
  EXPECT_THAT(turn(request), ElementsAre("b1"));
  EXPECT_THAT(page.unreachable(), ElementsAre("a"));
  workers.logs["a"].state = testing::PretendLog::State::up;
  request.set_newest_first(true);
  EXPECT_THAT([&] { turn(request); }, fails_with(ErrorCode::invalid_argument, "page_token"));
  request.set_newest_first(false);
  EXPECT_THAT(all(request), ElementsAre("a2", "b2"));
}

TEST_F(EventListTest, FindsNoOtherEventWithTheSameNumber) {
  workers.logs["a"].times_us = {1, 2};
  const auto id = list_events(workers, {}).events(1).id();
  EXPECT_EQ(find_event(workers, id).event.id(), event_id(2));
  workers.logs["a"].times_us = {8, 9};
  EXPECT_THAT([&] { find_event(workers, id); }, fails_with(ErrorCode::not_found));
  workers.logs.erase("a");
  EXPECT_THAT([&] { find_event(workers, id); }, fails_with(ErrorCode::unavailable, "no worker"));
}

TEST(Positions, ATokenIsCompactAndNoPartOfItIsOne) {
  Positions positions = {{"", {Position::Kind::since, 0, 1'700'000'000'000'000}},
                         {"a", {}},
                         {"b.c", {Position::Kind::after, 7, 9}}};
  for (std::uint64_t i = 0; i < 500; ++i) {
    positions["ocelli-worker-" + std::to_string(i)] = {Position::Kind::logged, 1'000'000, ~i};
  }
  const auto token = resume_token(positions);
  EXPECT_EQ(resume_positions(token), positions);
  EXPECT_LT(token.size(), 21U * 500);

  positions.erase(positions.find("ocelli-worker-10"), positions.end());
  const auto bytes = pack(positions);
  for (std::size_t size = 0; size < bytes.size(); ++size) {
    EXPECT_THAT([&] { unpack(bytes.substr(0, size)); }, fails_with(ErrorCode::invalid_argument)) << size;
  }
  EXPECT_THAT([&] { unpack(bytes + "x"); }, fails_with(ErrorCode::invalid_argument));
  EXPECT_THAT([] { resume_positions(LogPlace{1, 2}.token()); }, fails_with(ErrorCode::invalid_argument));
}

TEST(Positions, AnEventIdHasOneSpelling) {
  EXPECT_EQ(FleetEventId::parse("w-0.x_2a_ff"), (FleetEventId{"w-0.x", 42, 255}));
  for (const char* id : {"", "_", "w_1", "_1_1", "w_0_1", "w_01_1", "w_1_F", "w_1_", "w/x_1_1", "w_1_1_1",
                         "w_1000000000000_1", "w_1_ffffffffffffffff", "00000000002a"}) {
    EXPECT_THAT([&] { FleetEventId::parse(id); }, fails_with(ErrorCode::invalid_argument)) << id;
  }
}

}  // namespace
}  // namespace ocelli::fleet

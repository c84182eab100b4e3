#include "service/store/event_query.h"

#include <algorithm>
#include <random>

#include "service/messages/convert.h"
#include "tests/service/failure.h"
#include "tests/service/store/test_log.h"
#include "tests/support/temp_dir.h"

namespace ocelli::testing {
namespace {

using namespace std::chrono_literals;

class EventQueryTest : public ::testing::Test {
 protected:
  // Over several blocks, with a clock that leaps ahead and is set back.
  EventQueryTest() {
    for (int i = 0; i < count; ++i) {
      const auto leap = i > 9000 && i < 9100 ? 24h : i > 14'000 ? -1h : 0h;
      events.push_back({.type = below(100) == 0 ? EventType::line_crossed : EventType::scene_changed,
                        .camera = std::to_string(below(20)),
                        .time = start + std::chrono::seconds(i - below(3)) + leap});
      log.append(events.back());
    }
    log.flush();
  }

  int below(int bound) { return static_cast<int>(random() % bound); }

  std::vector<std::int64_t> find(const EventQuery& query) {
    std::vector<std::int64_t> found;
    log.store().read([&](Database& database) { found = find_events(database, query); });
    return found;
  }

  std::vector<std::int64_t> plainly(const EventQuery& query) const {
    const auto passes = [](const auto& wanted, const auto& value) {
      return wanted.empty() || std::ranges::count(wanted, value) > 0;
    };
    std::vector<std::int64_t> found;
    for (auto sequence = std::max(query.after + 1, log.kept().oldest);
         sequence < query.before && sequence <= count; ++sequence) {
      const Event& event = events.at(sequence - 1);
      const int type =
          event.type == EventType::line_crossed ? v1::Event::LINE_CROSSED : v1::Event::SCENE_CHANGED;
      if (passes(query.cameras, event.camera) && passes(query.types, type) &&
          event.time >= query.start.value_or(event.time) && (!query.end || event.time < *query.end)) {
        found.push_back(sequence);
      }
    }
    if (query.newest_first) std::ranges::reverse(found);
    found.resize(std::min<std::size_t>(found.size(), query.limit));
    return found;
  }

  static constexpr int count = 20'000;
  const UtcTime start = std::chrono::sys_days(2025y / 3 / 1);
  std::mt19937 random{1};
  std::vector<Event> events;
  TempDir folder;
  TestLog log{folder / "db", {.max_count = 15'500}};
};

TEST_F(EventQueryTest, FindsWhatAPlainSearchDoes) {
  for (int round = 0; round < 300; ++round) {
    EventQuery query{.newest_first = below(2) == 0, .limit = 1 + below(300)};
    for (int i = below(4); i > 0; --i) query.cameras.push_back(std::to_string(below(22)));
    for (int i = below(3); i > 0; --i) query.types.push_back(v1::Event::LINE_CROSSED + below(3));
    if (below(2) == 0) query.start = start + std::chrono::seconds(below(count));
    if (below(2) == 0) query.end = query.start.value_or(start) + std::chrono::seconds(below(count));
    if (below(2) == 0) query.after = below(count);
    if (below(2) == 0) query.before = query.after + below(below(2) == 0 ? 100 : count);
    ASSERT_EQ(find(query), plainly(query)) << "round " << round;
  }
}

// The search looks for its caller every few thousand steps, so one that never looks has taken fewer.
TEST_F(EventQueryTest, APageTakesFewStepsAndALongSearchStopsWhenItsCallerHasGone) {
  const auto gone = [] { return true; };
  EXPECT_EQ(find({.cameras = {"1", "2"}, .types = {v1::Event::TAMPER_STARTED}, .cancelled = gone}).size(),
            0U);
  EXPECT_EQ(find({.types = {v1::Event::LINE_CROSSED}, .newest_first = true, .cancelled = gone}).size(), 100U);
  EXPECT_EQ(find({.start = start + 23h, .limit = 50, .cancelled = gone}).size(), 50U);
  EXPECT_THAT([&] { find({.limit = count, .cancelled = gone}); },
              fails_with(ErrorCode::unavailable, "cancelled"));
}

}  // namespace
}  // namespace ocelli::testing

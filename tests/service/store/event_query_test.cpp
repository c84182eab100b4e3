#include "service/store/event_query.h"

#include <algorithm>
#include <random>

#include "service/model/convert.h"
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
      Event& event = events.back();
      if (below(50) == 0) event.type = EventType::zone_entered;
      event.place = std::to_string(below(100) == 0 ? 3 : below(3));
      event.track.classification.kind = static_cast<ObjectClass>(below(2));
      if (event.type == EventType::scene_changed && below(10) == 0) event.type = EventType::motion_ended;
      for (int track = below(4); track > 0; --track) {
        event.tracks.push_back(
            {.classification = {static_cast<ObjectClass>(below(100) == 0 ? 3 : below(3))}});
      }
      log.append(event);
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
      const auto wanted = [&](const Track& track) {
        return passes(query.classes, track.classification.kind);
      };
      const bool crossing = event.type == EventType::line_crossed;
      const bool visit = event.type == EventType::zone_entered;
      const bool at_place = (query.zones.empty() && query.lines.empty()) ||
                            (crossing && query.lines.contains(event.place)) ||
                            (visit && query.zones.contains(event.place));
      const bool of_class =
          query.classes.empty() || ((crossing || visit) && wanted(event.track)) ||
          (event.type == EventType::motion_ended && std::ranges::any_of(event.tracks, wanted));
      if (passes(query.cameras, event.camera) && passes(query.types, to_message(event.type)) && of_class &&
          at_place && event.time >= query.start.value_or(event.time) &&
          (!query.end || event.time < *query.end)) {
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
  // As an earlier version left them.
  log.store().write([](Database& database) {
    database.execute(
        "UPDATE events SET place = NULL WHERE sequence <= 8000; UPDATE last_write SET last_without_place = "
        "8000");
  });
  for (int round = 0; round < 500; ++round) {
    EventQuery query{.newest_first = below(2) == 0, .limit = 1 + below(300)};
    for (int i = below(4); i > 0; --i) query.cameras.push_back(std::to_string(below(22)));
    for (int i = below(3); i > 0; --i) query.types.push_back(v1::Event::LINE_CROSSED + below(3));
    for (int i = below(4) - 1; i > 0; --i) query.classes.push_back(static_cast<ObjectClass>(below(4)));
    for (int i = below(4) - 1; i > 0; --i) query.zones.insert(std::to_string(below(5)));
    for (int i = below(4) - 1; i > 0; --i) query.lines.insert(std::to_string(below(5)));
    if (below(2) == 0) query.start = start + std::chrono::seconds(below(count));
    if (below(2) == 0) query.end = query.start.value_or(start) + std::chrono::seconds(below(count));
    if (below(2) == 0) query.after = below(count);
    if (below(2) == 0) query.before = query.after + below(below(2) == 0 ? 100 : count);
    ASSERT_EQ(find(query), plainly(query)) << "round " << round;
  }
}

// A search pauses once for so many rows, so its pauses measure its work without a clock.
TEST_F(EventQueryTest, APageOfRareEventsCostsAFractionOfAScanAndASearchCanBeEnded) {
  const auto work = [&](EventQuery query) {
    int pauses = 0;
    query.pause = [&] { ++pauses; };
    find(query);
    return pauses;
  };
  const int scan = work({.limit = count});
  EXPECT_LT(work({.cameras = {"1", "2"}, .types = {v1::Event::TAMPER_STARTED}}), scan / 10);
  EXPECT_LT(work({.types = {v1::Event::LINE_CROSSED}, .newest_first = true}), scan / 10);
  EXPECT_LT(work({.classes = {ObjectClass::animal}, .newest_first = true}), scan / 10);
  EXPECT_LT(work({.cameras = {"1", "2"}, .classes = {ObjectClass::animal}}), scan / 10);
  EXPECT_LT(work({.zones = {"3"}}), scan / 20);
  EXPECT_LT(work({.start = start + 23h, .newest_first = true, .limit = 50}), scan / 3);
  const auto end = [] { throw Error(ErrorCode::unavailable, "cancelled"); };
  EXPECT_THAT([&] { find({.limit = count, .pause = end}); }, fails_with(ErrorCode::unavailable, "cancelled"));
}

}  // namespace
}  // namespace ocelli::testing

// From frames and events, through the event log's writer, to the pages of GetCounts.
#include "service/api/count_page.h"

#include <fmt/core.h>

#include <random>

#include "service/model/convert.h"
#include "tests/service/failure.h"
#include "tests/service/store/test_log.h"
#include "tests/support/temp_dir.h"

namespace ocelli::testing {
namespace {

using namespace std::chrono_literals;
using Request = v1::GetCountsRequest;
using Settings = std::shared_ptr<const AnalysisSettings>;

// Each line lies where its place in the list says.
Settings with_lines(const std::vector<std::string>& ids) {
  AnalysisSettings settings;
  for (const auto& id : ids) {
    const double x = 0.1 * static_cast<double>(settings.lines.size() + 1);
    settings.lines.push_back({id, {x, 0}, {x, 1}});
  }
  settings.zones.push_back({"yard", {{0, 0}, {1, 0}, {0, 1}}});
  return std::make_shared<AnalysisSettings>(settings);
}

// By bucket, with "-" for one that was not watched.
std::string counts_text(const v1::GetCountsResponse& page) {
  std::string text;
  for (const auto& series : page.series()) {
    text += (text.empty() ? "" : ", ") + series.line() + series.zone();
    for (const auto& count : series.counts())
      text += count.has_count() ? fmt::format(" {}", count.count()) : " -";
  }
  return text;
}

class CountPageTest : public ::testing::Test {
 protected:
  void restart(Retention retention = {}) {
    log.reset();
    log.emplace(folder / "db", retention);
  }

  void frame(UtcTime time, std::vector<Counted> tallies = {}, Occupants inside = {}) {
    log->counts().observe(
        camera, {.time = time, .tallies = std::move(tallies), .occupants = {inside}, .settings = settings});
  }

  void watch(UtcTime from, std::chrono::seconds length, Occupants inside = {}) {
    for (auto time = from; time <= from + length; time += 1s) frame(time, {}, inside);
    log->flush_counts({});
  }

  void cross(UtcTime time, const std::string& line, Direction direction = Direction::forward,
             ObjectClass kind = ObjectClass::person) {
    log->append({.type = EventType::line_crossed,
                 .camera = camera,
                 .time = time,
                 .place = line,
                 .track = {.classification = {kind}},
                 .direction = direction});
  }

  Request hours(int count) const {
    Request request;
    request.set_time_zone("UTC");
    *request.mutable_start_time() = to_message(start);
    *request.mutable_end_time() = to_message(start + count * 1h);
    return request;
  }

  v1::GetCountsResponse ask(const Request& request) {
    log->flush_counts({});
    CountPage page(request);
    v1::GetCountsResponse response;
    log->store().read([&](Database& database) {
      CountReader reader(database, page.query());
      response = page.build(reader.cameras(), std::bind_front(&CountReader::read, &reader));
    });
    return response;
  }

  const UtcTime start = std::chrono::sys_days(2025y / 3 / 1);
  std::string camera = "door";
  Settings settings = with_lines({"gate"});
  TempDir folder;
  std::optional<TestLog> log{std::in_place, folder / "db", Retention{}};
};

TEST_F(CountPageTest, TimeNotWatchedIsNoZeroAndAFrameAcrossAnHourIsShared) {
  watch(start + 59min + 500ms, 120s);
  watch(start + 3h, 10s);
  watch(start + 3h + 20s, 10s);
  cross(start + 1h, "gate");
  const auto page = ask(hours(5));
  EXPECT_EQ(counts_text(page), "gate 0 1 - 0 -");
  const auto& counts = page.series(0).counts();
  EXPECT_DOUBLE_EQ(counts[0].watched_seconds(), 59.5);
  EXPECT_DOUBLE_EQ(counts[1].watched_seconds(), 60.5);
  EXPECT_DOUBLE_EQ(counts[3].watched_seconds(), 20);
  EXPECT_EQ(page.buckets(1).local_start(), "2025-03-01T01:00+00:00");
}

TEST_F(CountPageTest, ABlindCameraIsNotWatching) {
  watch(start, 10s);
  for (auto time = start + 1h; time < start + 1h + 10s; time += 1s)
    log->counts().observe(camera, {.time = time, .blind = true, .settings = settings});
  EXPECT_EQ(counts_text(ask(hours(2))), "gate 0 -");
}

TEST_F(CountPageTest, EventsAndTalliesAddUpAsAPlainCountDoesThroughRestarts) {
  std::mt19937 random(1);
  std::map<std::tuple<int, int, bool>, int> expected;  // by quarter of an hour, class and direction
  for (int crossing = 0; crossing < 2000; ++crossing) {
    const auto offset = std::chrono::milliseconds(random() % 10'800'000);
    const auto kind = static_cast<ObjectClass>(random() % 4);
    const bool forward = random() % 3 == 0;
    if (random() % 2 == 0) {
      cross(start + offset, "gate", forward ? Direction::forward : Direction::backward, kind);
    } else {
      frame(start + offset, {{forward ? Counted::Kind::forward : Counted::Kind::backward, "gate", kind}});
    }
    ++expected[{offset / 15min, static_cast<int>(kind) + 1, forward}];
    if (crossing % 700 == 0) restart();
  }
  log->flush();
  auto request = hours(3);
  request.set_interval(Request::QUARTER_HOUR);
  request.set_by_class(true);
  const auto page = ask(request);
  ASSERT_EQ(page.series_size(), 4);
  for (const auto& series : page.series()) {
    for (int quarter = 0; quarter < 12; ++quarter) {
      EXPECT_EQ(series.counts(quarter).forward(), (expected[{quarter, series.class_(), true}]));
      EXPECT_EQ(series.counts(quarter).backward(), (expected[{quarter, series.class_(), false}]));
    }
  }
}

TEST_F(CountPageTest, AZoneHasVisitsAndOccupancy) {
  watch(start, 30s, {0, 2, 0, 0});
  frame(start + 30s, {{Counted::Kind::visit, "yard", ObjectClass::vehicle}});
  watch(start + 30s, 10s, {0, 1, 3, 0});
  watch(start + 40s, 60s);
  auto request = hours(1);
  request.set_all_zones(true);
  auto count = ask(request).series(0).counts(0);
  EXPECT_EQ(
      std::tuple(count.count(), count.mean_occupancy(), count.peak_occupancy(), count.occupied_seconds()),
      std::tuple(1, 1.0, 4, 40.0));
  request.add_classes(v1::Object::PERSON);
  count = ask(request).series(0).counts(0);
  EXPECT_EQ(
      std::tuple(count.count(), count.mean_occupancy(), count.peak_occupancy(), count.occupied_seconds()),
      std::tuple(0, 0.7, 2, 40.0));
  request.add_classes(v1::Object::VEHICLE);
  count = ask(request).series(0).counts(0);
  EXPECT_EQ(count.mean_occupancy(), 1.0);
  EXPECT_FALSE(count.has_peak_occupancy());
}

TEST_F(CountPageTest, CountsFollowRenamesAndAnUndo) {
  const auto edit = [&](UtcTime time, const std::vector<std::string>& ids, const std::string& crossed) {
    settings = with_lines(ids);
    watch(time, 2s);
    cross(time + 1s, crossed);
  };
  edit(start, {"gate", "side"}, "gate");
  restart();
  edit(start + 1h, {"door", "side"}, "door");
  EXPECT_EQ(counts_text(ask(hours(2))), "door 1 1, side 0 0");
  // A new line that takes the former id starts with no history, even within the same slot.
  edit(start + 1h + 10s, {"door", "side", "gate"}, "gate");
  edit(start + 2h, {"door"}, "door");
  edit(start + 3h, {"door", "side", "gate"}, "gate");
  EXPECT_EQ(counts_text(ask(hours(4))), "door 1 1 1 0, gate - 1 - 1, side 0 0 - 0");
  edit(start + 3h + 10s, {"way-in", "side", "gate"}, "way-in");
  edit(start + 3h + 20s, {"door", "side", "gate"}, "door");
  EXPECT_EQ(counts_text(ask(hours(4))), "door 1 1 1 2, gate - 1 - 1, side 0 0 - 0");
}

TEST_F(CountPageTest, WhatCameBeforeATimeCanBeLeftOutWithItsIds) {
  watch(start, 2s);
  cross(start, "gate");
  cross(start, "former");
  cross(start + 20min, "gate");
  auto request = hours(1);
  (*request.mutable_not_before())[camera] = to_message(start + 10min);
  EXPECT_EQ(counts_text(ask(request)), "gate 1");
}

TEST_F(CountPageTest, OnlyHoursWithCountsAgeThemAndTheyTakeNoRoomFromEvents) {
  restart({.max_mebibytes = 1, .counts_max_age_days = 1});
  watch(start, 2s);
  watch(start + 24h * 9000, 2s);
  EXPECT_EQ(counts_text(ask(hours(1))), "gate 0");
  for (int hour = 1; hour < 25; ++hour) watch(start + hour * 1h, 2s);
  EXPECT_EQ(counts_text(ask(hours(2))), "gate - 0");

  for (int event = 0; event < 3000; ++event) log->append({.camera = camera});
  for (int each = 0; each < 20'000; ++each) {
    camera = fmt::format("{:060}", each);
    frame(start + 5h, {{Counted::Kind::forward, "gate"}});
  }
  log->flush_counts({});
  log->flush();
  EXPECT_GT(database_bytes(folder / "db"), 2 << 20);
  EXPECT_EQ(log->count({}), 3000);
}

TEST_F(CountPageTest, PagesHoldEveryCameraOnce) {
  for (int each = 0; each < 25; ++each) {
    camera = fmt::format("{:02}", each);
    frame(start, {{Counted::Kind::forward, "gate"}});
  }
  auto request = hours(5000);
  std::vector<int> sizes;
  int number = 0;
  do {
    const auto page = ask(request);
    sizes.push_back(page.series_size());
    for (const auto& series : page.series()) EXPECT_EQ(series.camera(), fmt::format("{:02}", number++));
    request.set_page_token(page.next_page_token());
  } while (!request.page_token().empty());
  EXPECT_EQ(sizes, (std::vector{10, 10, 5}));
}

TEST_F(CountPageTest, WrongRequestsAreRefusedWithTheCause) {
  const auto refused = [&](const std::function<void(Request&)>& edit, const char* words) {
    auto request = hours(1);
    edit(request);
    EXPECT_THAT([&] { ask(request); }, fails_with(ErrorCode::invalid_argument, words));
  };
  refused([](Request& request) { request.set_time_zone("/etc/passwd"); }, "time_zone must be an IANA name");
  refused([](Request& request) { request.mutable_end_time()->set_seconds(1); }, "start_time must be before");
  refused([](Request& request) { request.mutable_end_time()->set_seconds(1LL << 40); },
          "end_time must be in");
  refused([](Request& request) { request.add_lines("a b"); }, "lines[0]");
  refused([](Request& request) { request.set_page_token("x"); }, "page_token");
}

}  // namespace
}  // namespace ocelli::testing

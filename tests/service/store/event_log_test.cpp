#include "service/store/event_log.h"

#include "pipeline/base/text_file.h"
#include "service/model/names.h"
#include "service/store/backup.h"
#include "service/store/event_counter.h"
#include "service/store/state_folder.h"
#include "tests/service/failure.h"
#include "tests/service/store/test_log.h"
#include "tests/support/eventually.h"
#include "tests/support/temp_dir.h"

namespace ocelli::testing {
namespace {

using namespace std::chrono_literals;
using ::testing::ElementsAre;
using ::testing::IsEmpty;

const UtcTime now = std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now());

void append(EventLog& log, const std::string& camera, UtcTime time = now,
            EventType type = EventType::motion_started) {
  log.append({.type = type, .camera = camera, .time = time});
  log.flush();
}

std::vector<std::int64_t> found(EventLog& log, const EventQuery& query = {}) {
  std::vector<std::int64_t> sequences;
  for (const auto& event : log.read(query).events) sequences.push_back(event_sequence(event.id()));
  return sequences;
}

TEST(EventLog, FindsEventsByCameraTypeAndTime) {
  const TempDir folder;
  TestLog log(folder / "db", {});
  append(log, "a");
  append(log, "b", now + 1s);
  append(log, "a", now + 2s, EventType::motion_ended);
  EXPECT_THAT(found(log, {.cameras = {"a", "c"}}), ElementsAre(1, 3));
  EXPECT_THAT(found(log, {.cameras = {"a' OR '1'='1"}}), IsEmpty());
  EXPECT_THAT(found(log, {.types = {v1::Event::MOTION_STARTED}}), ElementsAre(1, 2));
  EXPECT_THAT(found(log, {.start = now + 1s, .end = now + 2s}), ElementsAre(2));
  EXPECT_THAT(found(log, {.newest_first = true, .limit = 2}), ElementsAre(3, 2));
}

TEST(EventLog, KeepsWithinItsCountAndAgeAndNeverReusesAnId) {
  const TempDir folder;
  {
    TestLog log(folder / "db", {.max_count = 2});
    for (int i = 0; i < 3; ++i) append(log, "a", now - 48h, EventType::line_crossed);
    EXPECT_THAT(found(log), ElementsAre(2, 3));
    log.append({.type = EventType::line_crossed, .camera = "not flushed", .time = now - 48h});
  }
  std::atomic<Instant> clock = Instant();
  TestLog log(folder / "db", {.max_age_days = 150.0 / 86400}, [&] { return clock.load(); });
  const auto pass = [&](auto time) {
    clock = clock.load() + time;
    append(log, "a", now + 365 * 24h, EventType::line_crossed);
  };
  // Neither an event's own date counts, nor a leap of the clock.
  pass(365 * 24h);
  pass(60s);
  EXPECT_THAT(found(log), ElementsAre(3, 4, 5, 6));
  pass(60s);
  EXPECT_THAT(found(log), ElementsAre(5, 6, 7));
  pass(60s);
  EXPECT_THAT(found(log), ElementsAre(6, 7, 8));
  EXPECT_EQ(log.read({}).oldest, 6);
}

TEST(EventLog, OnANearlyFullDiskNewEventsTakeThePlaceOfOldOnes) {
  const TempDir folder;
  const auto fill = [&](Retention retention) {
    TestLog log(folder / "db", retention);
    for (int i = 0; i < 4000; ++i) log.append({.type = EventType::scene_changed, .camera = "a", .time = now});
    log.flush();
    return log.status().cut_short_by;
  };
  EXPECT_EQ(fill({}), "");
  const auto size = file_size(folder / "db");
  EXPECT_EQ(fill({.reserve_bytes = space(folder / "db").capacity}), "the room on the disk");
  EXPECT_LE(file_size(folder / "db"), size);
}

TEST(Store, AReaderThatTakesItsTimeHoldsUpNeitherWritesNorOtherReads) {
  const TempDir folder;
  TestLog log(folder / "db", {});
  log.store().read([&](Database& database) {
    EXPECT_EQ(kept_events(database).newest, 0);
    append(log, "a");
    EXPECT_THAT(found(log), ElementsAre(1));
    EXPECT_EQ(kept_events(database).newest, 0);
    EXPECT_THAT([&] { database.execute("DELETE FROM events"); }, fails_with(ErrorCode::unavailable));
  });
}

TEST(EventLog, HoldsEventsWhileItCannotWriteAndCountsThosePastItsBound) {
  const TempDir folder;
  TestLog log(folder / "db", {});
  Database other(folder / "db");
  other.prepare("CREATE TRIGGER full BEFORE INSERT ON events BEGIN SELECT RAISE(ABORT, 'disk full'); END")
      .step();
  append(log, "a");
  EXPECT_THAT(log.status().problem, ::testing::HasSubstr("disk full"));
  for (std::size_t i = 0; i < EventLog::max_waiting; ++i) log.append({.camera = "b", .time = now});
  log.append({.type = EventType::motion_ended, .camera = "b", .time = now});
  EXPECT_EQ(log.status().lost, 1U);

  other.prepare("DROP TRIGGER full").step();
  ASSERT_TRUE(eventually([&] { return log.status().waiting == 0; }));
  EXPECT_EQ(log.newest(), EventLog::max_waiting + 1);
  EXPECT_THAT(found(log, {.cameras = {"a"}}), ElementsAre(1));
}

TEST(EventLog, EndsWhatAnEarlierRunLeftOpenEvenIfItsStartIsGone) {
  const TempDir folder;
  {
    TestLog log(folder / "db", {.max_count = 1});
    const auto visit = [&](EventType type, std::int64_t track) {
      log.append({.type = type, .camera = "a", .time = now, .place = "door", .track = {.id = track}});
    };
    append(log, "a", now - 1h);
    visit(EventType::zone_entered, 1);
    visit(EventType::zone_entered, 2);
    visit(EventType::zone_left, 1);
    log.append(
        {.type = EventType::tamper_started, .camera = "b", .time = now, .tampering = TamperKind::moved});
    append(log, "b");
    append(log, "b", now, EventType::motion_ended);
  }
  // The second start has nothing left to end.
  for (int start = 0; start < 2; ++start) {
    const auto ends = TestLog(folder / "db", {}).read({.after = 7}).events;
    ASSERT_EQ(ends.size(), 3U);
    EXPECT_EQ(ends[0].type(), v1::Event::MOTION_ENDED);
    EXPECT_EQ(ends[0].motion().reason(), "the service stopped unexpectedly");
    EXPECT_GE(ends[0].motion().duration_seconds(), 3600);
    EXPECT_EQ(ends[1].type(), v1::Event::ZONE_LEFT);
    EXPECT_EQ(ends[1].visit().track().id(), 2);
    EXPECT_EQ(ends[2].type(), v1::Event::TAMPER_ENDED);
    EXPECT_EQ(ends[2].tampering().kind(), v1::Tampering::MOVED);
  }
}

TEST(EventLog, KeepsItsFileWithinItsSizeAndShrinksItToALowerOne) {
  constexpr std::uintmax_t mebibyte = 1 << 20;
  const TempDir folder;
  const Event event{
      .type = EventType::scene_changed, .camera = "a", .time = now, .reason = std::string(200, 'x')};
  {
    TestLog log(folder / "db", {.max_mebibytes = 4});
    for (int i = 1; i <= 30'000; ++i) {
      log.append(event);
      if (i % 1000 != 0) continue;
      log.flush();
      ASSERT_LE(file_size(folder / "db"), 4 * mebibyte);
      ASSERT_LE(file_size(folder / "db-wal"), 5 * mebibyte);
    }
    EXPECT_GT(log.count({}), 12'000);
  }
  {
    TestLog log(folder / "db", {.max_mebibytes = 1});
    ASSERT_TRUE(eventually([&] { return log.count({}) < 4000; }));
    EXPECT_THAT(found(log, {.newest_first = true, .limit = 1}), ElementsAre(30'000));
  }
  EXPECT_LE(database_bytes(folder / "db"), mebibyte);
}

TEST(EventLog, TakesATokenOnlyForAPlaceThatItSharesWithItsGiver) {
  const TempDir folder;
  const auto path = folder / "ocelli.db";
  std::vector<std::string> tokens;
  {
    TestLog log(path, {});
    append(log, "a", now, EventType::scene_changed);
    back_up(path.parent_path(), folder / "restored");
    append(log, "a", now, EventType::scene_changed);
    for (int i = 0; i <= 2; ++i) tokens.push_back(log.runs().token(i));
  }
  const auto resume = [&](const char* file, const std::string& token) {
    TestLog log(folder / file, {});
    for (int i = 0; i < 2; ++i) append(log, "b", now, EventType::scene_changed);
    return log.runs().sequence(token, log.newest());
  };
  const auto foreign = fails_with(ErrorCode::failed_precondition, "another state folder");
  for (int i = 0; i <= 2; ++i) {
    EXPECT_EQ(resume("ocelli.db", tokens[i]), i);
    EXPECT_THAT([&] { resume("other", tokens[i]); }, foreign);
  }
  EXPECT_THAT([&] { resume("restored", tokens[2]); }, foreign);
  EXPECT_EQ(resume("restored", tokens[1]), 1);
  for (const auto& text : {std::string(), event_id(1), "-" + tokens[1].substr(1), tokens[1] + "0"}) {
    EXPECT_THAT([&] { resume("ocelli.db", text); }, fails_with(ErrorCode::invalid_argument));
  }
}

TEST(EventLog, ReadsPastADamagedRecord) {
  const TempDir folder;
  TestLog log(folder / "db", {});
  for (const char* camera : {"a", "b"}) append(log, camera);
  Database(folder / "db").execute("UPDATE events SET message = x'ff' WHERE sequence = 1");
  const auto events = log.read({}).events;
  ASSERT_EQ(events.size(), 2U);
  EXPECT_EQ(events[0].camera(), "a");
  EXPECT_EQ(events[0].type(), v1::Event::MOTION_STARTED);
}

TEST(EventCounter, AgreesWithTheLogAsItGrowsAndLosesItsOldest) {
  const TempDir folder;
  TestLog log(folder / "db", {.max_count = 10'000});
  EventCounter some(log, {.cameras = {"a"}});
  EventCounter all(log, {});
  for (int round = 0; round < 5; ++round) {
    for (int i = 0; i < 3001; ++i) {
      log.append({.type = EventType::scene_changed, .camera = i % (round + 2) == 0 ? "a" : "b", .time = now});
    }
    log.flush();
    for (const std::int64_t after : {0, 0, 1024 * round}) {
      EXPECT_EQ(some.count({after, log.newest()}), log.count({.cameras = {"a"}, .after = after}));
      EXPECT_EQ(all.count({after, log.newest()}), log.count({.after = after}));
    }
  }
}

TEST(Database, RefusesANewerForeignOrDamagedFileUntouched) {
  const TempDir folder;
  Database(folder / "newer").prepare("PRAGMA user_version = 99").step();
  Database(folder / "foreign").prepare("PRAGMA application_id = 7").step();
  folder.write("damaged", std::string(4096, 'x'));
  for (const auto& [name, words] :
       {std::pair("newer", "newer Ocelli"), {"foreign", "another program"}, {"damaged", "not a database"}}) {
    const auto path = folder / name;
    const auto before = read_text_file(path, 1 << 20);
    EXPECT_THAT([&] { const Database database(path); }, fails_with(ErrorCode::failed_precondition, words));
    EXPECT_TRUE(read_text_file(path, 1 << 20) == before) << name;
  }
}

TEST(StateFolder, IsPrivateAndHasOneHolder) {
  const TempDir folder;
  const auto path = folder / "new/state";
  {
    const StateFolder state(path);
    const Database database(state.database());
    EXPECT_EQ(status(path).permissions(), std::filesystem::perms(0700));
    EXPECT_EQ(status(state.database()).permissions(), std::filesystem::perms(0600));
    EXPECT_THAT([&] { const StateFolder second(path); }, fails_with(ErrorCode::unavailable, "is using it"));
  }
  EXPECT_NO_THROW(StateFolder{path});
}

}  // namespace
}  // namespace ocelli::testing

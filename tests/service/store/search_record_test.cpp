#include "service/store/search/search_record.h"

#include <fstream>

#include "tests/support/temp_dir.h"
#include "vision/error.h"

namespace ocelli {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;
using search::Period;
using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::SizeIs;

UtcTime at(std::int64_t second) {
  return UtcTime(std::chrono::seconds(second));
}

class SearchRecordTest : public ::testing::Test {
 protected:
  void start() {
    record.reset();
    record.emplace(options, [this] { return now.load(); });
  }

  // With a frame each second, in which something moves.
  void watch(Period period, const std::string& camera = "door") {
    for (auto second = period.start; second < period.end; ++second) {
      const Blob blob{{static_cast<int>(random() % 300), static_cast<int>(random() % 220), 20, 20}};
      record->observe(camera, {.time = at(second), .shape = {.source = {320, 240}}, .result = {{blob}}});
    }
  }
  void pass(std::chrono::seconds time) {
    record->write();  // or a step of its own thread might seal only a part of what has been watched
    now = now.load() + time;
    record->write();
  }
  void seal(Period period) {
    watch(period);
    watch(period, "yard");
    pass(300s);
  }

  std::vector<Period> found(const std::string& camera = "door", Period period = {0, 5000}) {
    const search::Page page = record->find(camera, {.period = period, .limit = 1000});
    gaps = page.not_watched;
    std::vector<Period> periods(page.moments.size());
    std::ranges::transform(page.moments, periods.begin(), &search::Moment::period);
    return periods;
  }
  std::vector<fs::path> files(const char* extension) const {
    std::vector<fs::path> paths;
    for (const auto& entry : fs::directory_iterator(options.folder)) {
      if (entry.path().extension() == extension) paths.push_back(entry);
    }
    std::ranges::sort(paths);
    return paths;
  }
  static void overwrite(const fs::path& path, std::streamoff offset, char byte) {
    std::fstream(path, std::ios::in | std::ios::out | std::ios::binary).seekp(offset).put(byte);
  }

  testing::TempDir folder;
  SearchOptions options{.reserve_bytes = 0, .folder = folder / "search"};
  std::atomic<Instant> now;
  std::mt19937 random{1};
  std::optional<SearchRecord> record;
  std::vector<Period> gaps;
};

TEST_F(SearchRecordTest, AMomentIsFoundWholeWhereverItsSecondsAreAndInPrivateFiles) {
  start();
  seal({100, 110});
  watch({110, 120});
  record->write();
  watch({120, 130});
  EXPECT_THAT(found(), ElementsAre(Period{100, 130}));
  EXPECT_THAT(gaps, ElementsAre(Period{0, 100}, Period{130, 5000}));
  EXPECT_THAT(found("doo"), IsEmpty());
  for (const fs::path& path : {options.folder, files(".seen").at(0), files(".journal").at(0)})
    EXPECT_EQ(status(path).permissions() & ~fs::perms::owner_all, fs::perms::none) << path;
  start();
  EXPECT_THAT(found(), ElementsAre(Period{100, 130}));
}

TEST_F(SearchRecordTest, AfterACrashInAWriteWhatCameBeforeIsThere) {
  start();
  watch({100, 110});
  record->write();
  watch({110, 111});
  record.reset();
  const fs::path journal = files(".journal").at(0);
  resize_file(journal, file_size(journal) - 1);
  const fs::path draft = folder.write("search/0000000009-1-2.seen.draft-a1B2c3", "half");
  const fs::path other = folder.write("search/notes.txt", "not ours");
  start();
  EXPECT_THAT(found(), ElementsAre(Period{100, 110}));
  EXPECT_EQ(gaps.back().start, 110);
  EXPECT_FALSE(exists(draft));
  EXPECT_TRUE(exists(other));
}

TEST_F(SearchRecordTest, ADamagedOrLaterOrMissingFileCostsOnlyItsOwnMinutes) {
  start();
  for (int file = 1; file <= 6; ++file) seal({100 * file, 100 * file + 10});
  const auto sealed = files(".seen");
  overwrite(sealed[0], 4, 2);     // the version
  overwrite(sealed[1], 18, '?');  // the index
  overwrite(sealed[2], 50, '?');  // the first block
  resize_file(sealed[3], 3);
  remove(sealed[4]);
  EXPECT_THAT(found(), ElementsAre(Period{600, 610}));
  EXPECT_EQ(gaps.front(), (Period{0, 600}));
  EXPECT_THAT(found("yard"), ElementsAre(Period{300, 310}, Period{600, 610}));
  record->erase("door", {}, {});
  EXPECT_THAT(found("yard"), SizeIs(2));
  EXPECT_THAT(files(".seen"), SizeIs(2));
}

TEST_F(SearchRecordTest, ItAgesByRunningTimeOverRestartsAndNotByTheWallClock) {
  options.max_age_days = 1;
  start();
  seal({100, 110});
  seal({4'000'000'000, 4'000'000'010});
  seal({50, 60});
  pass(23h);
  record.reset();
  now = now.load() + 1000h;
  start();
  pass(2000s);
  EXPECT_THAT(found(), ElementsAre(Period{50, 60}, Period{100, 110}));
  pass(1200s);
  EXPECT_THAT(found(), ElementsAre(Period{50, 60}));
}

TEST_F(SearchRecordTest, WhenItIsTurnedOffNothingIsAddedAndTheRestStillAges) {
  start();
  seal({100, 110});
  options.enabled = false;
  start();
  seal({200, 210});
  EXPECT_THAT(found(), SizeIs(1));
  pass(31 * 24h);
  EXPECT_THAT(files(".seen"), IsEmpty());
}

TEST_F(SearchRecordTest, TheOldestGoToKeepWithinTheQuota) {
  options.quota_bytes = 4 * 4096 - 1;
  start();
  for (int file = 1; file <= 9; ++file) {
    seal({100 * file, 100 * file + 10});
    EXPECT_LE(record->bytes(), options.quota_bytes);
  }
  EXPECT_THAT(found(), ElementsAre(Period{700, 710}, Period{800, 810}, Period{900, 910}));
}

TEST_F(SearchRecordTest, OnANearlyFullDiskItStopsGrowingAndOnAFullerOneWritesNothing) {
  start();
  for (int file = 1; file <= 3; ++file) seal({100 * file, 100 * file + 10});
  const std::uintmax_t before = record->bytes();
  options.reserve_bytes = 2 * fs::space(folder.path()).available;
  start();
  for (int file = 4; file <= 7; ++file) seal({100 * file, 100 * file + 10});
  EXPECT_LE(record->bytes(), before + 8);
  EXPECT_THAT(found(), ElementsAre(Period{600, 610}, Period{700, 710}));

  options.reserve_bytes *= 8;
  start();
  watch({800, 810});
  record->write();
  EXPECT_THAT(found(), SizeIs(3));
  pass(300s);
  EXPECT_THAT(found(), ElementsAre(Period{600, 610}, Period{700, 710}));
  EXPECT_THAT(files(".journal"), IsEmpty());
}

TEST_F(SearchRecordTest, AFolderThatCannotBeMadeStopsNothingAndIsUsedOnceItCan) {
  folder.write("search", "a file");
  start();
  seal({100, 110});
  remove(options.folder);
  seal({200, 210});
  EXPECT_THAT(found(), ElementsAre(Period{200, 210}));
}

TEST_F(SearchRecordTest, AnErasureTakesOneCamerasSecondsFromTheDiskAndTheMemory) {
  start();
  for (int file = 1; file <= 3; ++file) seal({100 * file, 100 * file + 10});
  watch({400, 410});
  record->erase("door", at(105) + 500ms, at(404) + 500ms);
  for (int run = 0; run < 2; ++run) {
    EXPECT_THAT(found(), ElementsAre(Period{100, 105}, Period{405, 410}));
    EXPECT_EQ(gaps.at(1), (Period{105, 405}));
    EXPECT_THAT(found("yard"), SizeIs(3));
    start();
  }
  EXPECT_THAT(search::SealedFile(files(".seen").at(1)).blocks(), ElementsAre(::testing::Key("yard")));
}

TEST_F(SearchRecordTest, ASearchCanBeEndedAndMissesNothingWhileMinutesAreSealed) {
  start();
  seal({0, 1});
  EXPECT_THROW(record->find("door", {.period = {0, 9}}, [] { throw Error(ErrorCode::unavailable, "gone"); }),
               Error);
  constexpr int seconds = 60;
  std::atomic<int> watched = 1;
  const std::jthread camera([&] {
    for (; watched < seconds; pass(150s)) {
      watch({watched, watched + 1});
      ++watched;
    }
  });
  for (int known = watched; known < seconds; known = watched)
    ASSERT_THAT(found("door", {0, known}), ElementsAre(Period{0, known}));
}

}  // namespace
}  // namespace ocelli

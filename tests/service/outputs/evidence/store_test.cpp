#include "service/outputs/evidence/store.h"

#include <gtest/gtest.h>

#include <fstream>
#include <thread>

#include "tests/support/temp_dir.h"
#include "vision/error.h"

namespace ocelli::testing {
namespace {

class EvidenceStoreTest : public ::testing::Test {
 protected:
  static EvidenceKey key(int sequence) { return {.sequence = sequence, .time_us = 1000 + sequence}; }

  // Whether it was taken.
  static bool put(EvidenceStore& store, int sequence, std::size_t bytes = 100) try {
    const EvidenceKey owner = key(sequence);
    store.put({owner}, {std::string(bytes, 'x')}, {&owner, 1});
    return true;
  } catch (const Error&) {
    return false;
  }

  static std::vector<int> kept(const EvidenceStore& store) {
    std::vector<int> sequences;
    for (int sequence = 1; sequence < 20; ++sequence) {
      const bool listed = store.size({key(sequence)}).has_value();
      EXPECT_EQ(exists(store.path_of({key(sequence)})), listed) << sequence;
      if (listed) sequences.push_back(sequence);
    }
    return sequences;
  }

  TempDir folder;
  EvidenceOptions options{.folder = folder / "evidence", .quota_bytes = 350, .reserve_bytes = 0};
};

TEST_F(EvidenceStoreTest, TheOldestEventsGoFirstWhateverTheOrderOfWriting) {
  EvidenceStore store(options, 19);
  for (const int sequence : {2, 1, 4, 3}) put(store, sequence);
  EXPECT_EQ(kept(store), (std::vector{2, 3, 4}));
  EXPECT_EQ(store.bytes(), 300);
}

TEST_F(EvidenceStoreTest, AFileLargerThanTheQuotaRemovesNothing) {
  EvidenceStore store(options, 19);
  put(store, 1);
  EXPECT_FALSE(put(store, 2, 351));
  EXPECT_EQ(kept(store), (std::vector{1}));
}

TEST_F(EvidenceStoreTest, ARestartKeepsWholeFilesWithinTheNewQuotaAndLeavesOthersAlone) {
  {
    EvidenceStore store(options, 19);
    for (const int sequence : {15, 16, 17}) put(store, sequence);
  }
  for (const char* name : {"unfinished-3", "holiday.jpg", "1-2.jpg"})
    std::ofstream(options.folder / name) << "x";
  options.quota_bytes = 250;
  const EvidenceStore store(options, 19);
  EXPECT_EQ(kept(store), (std::vector{16, 17}));
  EXPECT_EQ(store.bytes(), 200);
  EXPECT_FALSE(exists(options.folder / "unfinished-3"));
  EXPECT_TRUE(exists(options.folder / "holiday.jpg") && exists(options.folder / "1-2.jpg"));
}

TEST_F(EvidenceStoreTest, OnANearlyFullDiskANewFileOnlyReplacesAnOldOne) {
  options.quota_bytes = 10'000;
  {
    EvidenceStore store(options, 19);
    for (const int sequence : {1, 2}) put(store, sequence);
  }
  options.reserve_bytes = std::filesystem::space(options.folder).capacity;
  EvidenceStore store(options, 19);
  put(store, 3);
  EXPECT_FALSE(put(store, 4, 201));
  EXPECT_EQ(kept(store), (std::vector{2, 3}));
}

TEST_F(EvidenceStoreTest, AFailedWriteLeavesNoFileAndTheNextOneWorks) {
  EvidenceStore store(options, 19);
  create_directories(store.path_of({key(1)}) / "in the way");
  EXPECT_FALSE(put(store, 1));
  remove_all(store.path_of({key(1)}));
  EXPECT_TRUE(is_empty(options.folder));
  put(store, 2);
  EXPECT_EQ(kept(store), (std::vector{2}));
}

TEST_F(EvidenceStoreTest, EvidenceBelongsToOneEventAndGoesWithIt) {
  EvidenceStore store(options, 19);
  for (const int sequence : {1, 2, 3}) put(store, sequence);
  EXPECT_TRUE(!store.size({{.sequence = 3, .time_us = 5}}));
  store.forget_before(3);
  EXPECT_EQ(kept(store), (std::vector{3}));
}

TEST_F(EvidenceStoreTest, FilesDatedAheadOrLeftByAnotherDatabaseDoNotHoldTheQuota) {
  {
    EvidenceStore store(options, 0);
    for (const int sequence : {1, 2}) store.put({{sequence, std::int64_t{1} << 60}}, {std::string(100, 'x')});
    put(store, 19);
  }
  EvidenceStore store(options, 2);
  for (const int sequence : {3, 4, 5}) put(store, sequence);
  EXPECT_EQ(kept(store), (std::vector{3, 4, 5}));
}

TEST_F(EvidenceStoreTest, AFileThatWasStillBeingMadeAtADeletionIsNotKept) {
  EvidenceStore store(options, 0);
  store.bar(key(1));
  for (const int sequence : {1, 2}) put(store, sequence);
  EXPECT_EQ(kept(store), (std::vector{2}));
  // What another event needs too is.
  store.put({key(3)}, {"x"}, std::vector{key(1), key(2)});
  EXPECT_EQ(kept(store), (std::vector{2, 3}));
}

TEST_F(EvidenceStoreTest, SegmentsAreFoundByCameraAndTimeAlsoAfterARestartAndGoByTheQuota) {
  const auto segment = [](int sequence, const char* camera, std::int64_t start_us) {
    return EvidenceFile{{sequence, start_us}, EvidenceFormat::segment, start_us + 90, camera};
  };
  const std::vector files{segment(1, "a-1.mp4", 100), segment(2, "a", 100), segment(3, "a-1.mp4", 200)};
  for (const EvidenceFile& file : files) EvidenceStore(options, 19).put(file, {std::string(100, 'x')});
  EvidenceStore store(options, 19);
  EXPECT_EQ(store.segments("a-1.mp4", 150, 200), (std::vector{files[0], files[2]}));
  EXPECT_EQ(store.segments("a-1.mp4", 191, 199), std::vector<EvidenceFile>{});
  put(store, 4);
  EXPECT_EQ(store.segments("a-1.mp4", 0, 1000), std::vector{files[2]});
}

TEST_F(EvidenceStoreTest, ALongClipsNoteOutlastsItsVideo) {
  EvidenceStore store(options, 19);
  const EvidenceFile open{key(1), EvidenceFormat::open_note};
  const EvidenceFile note{key(1), EvidenceFormat::clip_note};
  store.put(open, {"x"});
  for (int sequence = 2; sequence <= 6; ++sequence) put(store, sequence);
  EXPECT_TRUE(store.size(open));
  store.put(note, {"x"});
  for (int sequence = 7; sequence <= 9; ++sequence) put(store, sequence);
  EXPECT_TRUE(store.size(note));
  put(store, 10);
  EXPECT_FALSE(store.size(note));
}

TEST_F(EvidenceStoreTest, WritersSideBySideKeepTheQuotaAndTheCount) {
  options.quota_bytes = 1000;
  EvidenceStore store(options, 1000);
  {
    std::vector<std::jthread> writers;
    writers.reserve(4);
    for (int first = 1; first <= 4; ++first) {
      writers.emplace_back([&, first] {
        for (int sequence = first; sequence < 100; sequence += 4) EXPECT_TRUE(put(store, sequence));
      });
    }
  }
  std::uintmax_t on_disk = 0;
  for (const auto& entry : std::filesystem::directory_iterator(options.folder)) on_disk += entry.file_size();
  EXPECT_EQ(on_disk, 1000);
  EXPECT_EQ(store.bytes(), on_disk);
}

}  // namespace
}  // namespace ocelli::testing

#include "service/outputs/evidence/store.h"

#include <gtest/gtest.h>

#include <fstream>

#include "tests/support/temp_dir.h"

namespace ocelli::testing {
namespace {

class EvidenceStoreTest : public ::testing::Test {
 protected:
  static EvidenceKey key(int sequence) { return {.sequence = sequence, .time_us = 1000 + sequence}; }

  static void put(EvidenceStore& store, int sequence, std::size_t bytes = 100) {
    store.put(key(sequence), EvidenceFormat::jpeg, bytes,
              [&](const auto& path) { std::ofstream(path) << std::string(bytes, 'x'); });
  }

  static std::vector<int> kept(const EvidenceStore& store) {
    std::vector<int> sequences;
    for (int sequence = 1; sequence < 20; ++sequence) {
      const bool listed = !store.formats(key(sequence)).empty();
      EXPECT_EQ(store.read(key(sequence), EvidenceFormat::jpeg).has_value(), listed) << sequence;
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
  EXPECT_EQ(store.status().bytes, 300);
}

TEST_F(EvidenceStoreTest, AFileLargerThanTheQuotaRemovesNothing) {
  EvidenceStore store(options, 19);
  put(store, 1);
  put(store, 2, 351);
  EXPECT_EQ(kept(store), (std::vector{1}));
  EXPECT_EQ(store.status().lost, 1);
}

TEST_F(EvidenceStoreTest, ARestartKeepsWholeFilesWithinTheNewQuotaAndLeavesOthersAlone) {
  {
    EvidenceStore store(options, 19);
    for (const int sequence : {15, 16, 17}) put(store, sequence);
  }
  for (const char* name : {"unfinished", "holiday.jpg", "1-2.jpg"})
    std::ofstream(options.folder / name) << "x";
  options.quota_bytes = 250;
  const EvidenceStore store(options, 19);
  EXPECT_EQ(kept(store), (std::vector{16, 17}));
  EXPECT_EQ(store.status().bytes, 200);
  EXPECT_FALSE(exists(options.folder / "unfinished"));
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
  put(store, 4, 201);
  EXPECT_EQ(kept(store), (std::vector{2, 3}));
  EXPECT_EQ(store.status().lost, 1);
}

TEST_F(EvidenceStoreTest, AFailedWriteLeavesNoFileAndTheNextOneWorks) {
  EvidenceStore store(options, 19);
  store.put(key(1), EvidenceFormat::jpeg, 100, [](const auto& path) {
    std::ofstream(path) << "half";
    throw std::runtime_error("no space left on device");
  });
  EXPECT_TRUE(is_empty(options.folder));
  put(store, 2);
  EXPECT_EQ(kept(store), (std::vector{2}));
  EXPECT_EQ(store.status().lost, 1);
}

TEST_F(EvidenceStoreTest, EvidenceBelongsToOneEventAndGoesWithIt) {
  EvidenceStore store(options, 19);
  for (const int sequence : {1, 2, 3}) put(store, sequence);
  EXPECT_TRUE(store.formats({.sequence = 3, .time_us = 5}).empty());
  store.forget_before(3);
  EXPECT_EQ(kept(store), (std::vector{3}));
}

TEST_F(EvidenceStoreTest, FilesDatedAheadOrLeftByAnotherDatabaseDoNotHoldTheQuota) {
  const auto write = [](const auto& path) { std::ofstream(path) << std::string(100, 'x'); };
  {
    EvidenceStore store(options, 0);
    for (const int sequence : {1, 2})
      store.put({sequence, std::int64_t{1} << 60}, EvidenceFormat::jpeg, 100, write);
    put(store, 19);
  }
  EvidenceStore store(options, 2);
  for (const int sequence : {3, 4, 5}) put(store, sequence);
  EXPECT_EQ(kept(store), (std::vector{3, 4, 5}));
}

TEST_F(EvidenceStoreTest, AFileThatWasStillBeingMadeAtADeletionIsNotKept) {
  EvidenceStore store(options, 0);
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  const EvidenceKey recent{1, std::chrono::floor<std::chrono::microseconds>(now).count()};
  store.erase(recent);
  store.put(recent, EvidenceFormat::mp4, 1, [](const auto& path) { std::ofstream(path) << "x"; });
  EXPECT_TRUE(store.formats(recent).empty());
}

}  // namespace
}  // namespace ocelli::testing

#include "service/evidence/store.h"

#include <gtest/gtest.h>

#include <fstream>

#include "tests/support/temp_dir.h"

namespace ocelli::testing {
namespace {

class EvidenceStoreTest : public ::testing::Test {
 protected:
  static EvidenceKey key(int sequence) { return {.time_us = 1000 + sequence, .sequence = sequence}; }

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
  EvidenceStore store(options);
  for (const int sequence : {2, 1, 4, 3}) put(store, sequence);
  EXPECT_EQ(kept(store), (std::vector{2, 3, 4}));
  EXPECT_EQ(store.status().bytes, 300);
}

TEST_F(EvidenceStoreTest, AFileLargerThanTheQuotaRemovesNothing) {
  EvidenceStore store(options);
  put(store, 1);
  put(store, 2, 351);
  EXPECT_EQ(kept(store), (std::vector{1}));
  EXPECT_EQ(store.status().lost, 1);
}

TEST_F(EvidenceStoreTest, ARestartKeepsWholeFilesWithinTheNewQuotaAndLeavesOthersAlone) {
  {
    EvidenceStore store(options);
    for (const int sequence : {15, 16, 17}) put(store, sequence);
  }
  for (const char* name : {"unfinished", "holiday.jpg", "1-2.jpg"})
    std::ofstream(options.folder / name) << "x";
  options.quota_bytes = 250;
  const EvidenceStore store(options);
  EXPECT_EQ(kept(store), (std::vector{16, 17}));
  EXPECT_EQ(store.status().bytes, 200);
  EXPECT_FALSE(exists(options.folder / "unfinished"));
  EXPECT_TRUE(exists(options.folder / "holiday.jpg") && exists(options.folder / "1-2.jpg"));
}

TEST_F(EvidenceStoreTest, OnANearlyFullDiskANewFileOnlyReplacesAnOldOne) {
  options.quota_bytes = 10'000;
  {
    EvidenceStore store(options);
    for (const int sequence : {1, 2}) put(store, sequence);
  }
  options.reserve_bytes = std::filesystem::space(options.folder).capacity;
  EvidenceStore store(options);
  put(store, 3);
  put(store, 4, 201);
  EXPECT_EQ(kept(store), (std::vector{2, 3}));
  EXPECT_EQ(store.status().lost, 1);
}

TEST_F(EvidenceStoreTest, AFailedWriteLeavesNoFileAndTheNextOneWorks) {
  EvidenceStore store(options);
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
  EvidenceStore store(options);
  for (const int sequence : {1, 2, 3}) put(store, sequence);
  EXPECT_TRUE(store.formats({.time_us = 5, .sequence = 3}).empty());
  store.forget_before(3);
  EXPECT_EQ(kept(store), (std::vector{3}));
}

}  // namespace
}  // namespace ocelli::testing

#include "vision/frame_ring.h"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <future>
#include <memory>
#include <vector>

#include "vision/error.h"

namespace ocelli {
namespace {

FrameLayout layout_of(int blocks) {
  return {{static_cast<int>(FrameRing::slot_alignment), blocks}, PixelFormat::gray};
}

struct FrameRingTest : ::testing::Test {
  std::vector<std::uint8_t> block = std::vector<std::uint8_t>(8 * FrameRing::slot_alignment);
  FrameRing ring{block, Memory::host};
};

TEST_F(FrameRingTest, SuccessiveSlotsAreAdjacent) {
  const FrameSlot first = ring.acquire(layout_of(3));
  const FrameSlot second = ring.acquire(layout_of(2));
  EXPECT_EQ(second.view().data, first.view().data + layout_of(3).bytes());
}

TEST_F(FrameRingTest, ASlotKeptForLongIsSteppedOver) {
  const FrameSlot kept = ring.acquire(layout_of(1));
  for (int i = 0; i < 20; ++i) EXPECT_TRUE(ring.try_acquire(layout_of(3)));
}

TEST(LargeFrameRingTest, ALightLoadThatNeverPausesLeavesMostOfItUntouched) {
  constexpr std::size_t mebibyte = 1 << 20;
  const auto block = std::make_unique_for_overwrite<std::uint8_t[]>(512 * mebibyte);
  FrameRing ring({block.get(), 512 * mebibyte}, Memory::host);
  const FrameLayout layout{{1024, 1024}, PixelFormat::gray};
  FrameSlot kept;
  for (int i = 0; i < 600; ++i) {
    kept = ring.acquire(layout);
    ASSERT_LE(kept.view().data, block.get() + 64 * mebibyte);
  }
}

TEST_F(FrameRingTest, AFullRingRefusesOrWaits) {
  FrameSlot all = ring.acquire(layout_of(8));
  EXPECT_FALSE(ring.try_acquire(layout_of(1)));
  auto waiting = std::async(std::launch::async, [&] { return ring.acquire(layout_of(1)); });
  all = {};
  EXPECT_EQ(waiting.get().view().data, block.data());
}

TEST_F(FrameRingTest, AFrameLargerThanTheRingIsAnError) {
  EXPECT_THROW(ring.acquire(layout_of(9)), Error);
}

TEST_F(FrameRingTest, SlotsNeverOverlapAndAllComeBack) {
  EXPECT_TRUE(rc::check([&](const std::vector<std::uint8_t>& steps) {
    std::vector<FrameSlot> held;
    for (const std::uint8_t step : steps) {
      if (step % 3 == 0 && !held.empty()) {
        held.erase(held.begin() + static_cast<int>(step % held.size()));
      } else if (auto slot = ring.try_acquire(layout_of(1 + step % 4))) {
        const auto end = [](const FrameSlot& s) { return s.view().data + s.view().layout.bytes(); };
        RC_ASSERT(end(*slot) - block.data() <= std::ssize(block));
        for (const auto& other : held) {
          const bool apart = end(other) <= slot->view().data || end(*slot) <= other.view().data;
          RC_ASSERT(apart);
        }
        held.push_back(std::move(*slot));
      }
    }
    held.clear();
    RC_ASSERT(ring.used_bytes() == 0U);
  }));
}

}  // namespace
}  // namespace ocelli

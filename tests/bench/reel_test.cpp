#include "bench/harness/reel.h"

#include <gtest/gtest.h>

namespace ocelli::bench {
namespace {

// The first pixel of each frame, in a ring with this much room, of footage that counts from 0 to 3.
std::vector<int> played(std::size_t room_frames, int min_frames) {
  std::vector<Image> footage(4, Image(FrameLayout{{16, 16}, PixelFormat::nv12}));
  for (std::size_t i = 0; i < footage.size(); ++i) *footage[i].view().data = i;
  std::vector<std::uint8_t> block(room_frames * FrameRing::slot_alignment);
  FrameRing ring(block, Memory::host);
  const Reel reel(ring, footage, PixelFormat::gray, min_frames);
  std::vector<int> pixels(reel.size());
  for (int i = 0; i < reel.size(); ++i) {
    EXPECT_EQ(reel.frame(i).data, &block[i * FrameRing::slot_alignment]);
    pixels[i] = *reel.frame(i).data;
  }
  return pixels;
}

TEST(Reel, SwingsSoThatItsEndJoinsItsStart) {
  EXPECT_EQ(played(100, 1), (std::vector{0, 1, 2, 3, 2, 1}));
  EXPECT_EQ(played(100, 7), (std::vector{0, 1, 2, 3, 2, 1, 0, 1, 2, 3, 2, 1}));
}

TEST(Reel, ShortensToFitTheRing) {
  EXPECT_EQ(played(11, 100), (std::vector{0, 1, 2, 3, 2, 1}));
  EXPECT_EQ(played(5, 100), (std::vector{0, 1, 2, 1}));
}

}  // namespace
}  // namespace ocelli::bench

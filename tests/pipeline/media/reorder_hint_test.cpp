#include "pipeline/media/reorder_hint.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "tests/pipeline/media/sample_video.h"

namespace ocelli {
namespace {

using Bytes = std::vector<std::uint8_t>;

Bytes bytes_of(const AccessUnit& unit) {
  return {unit.bytes.begin(), unit.bytes.end()};
}

// The restriction starts at another bit of its byte, and has another length, from one of these to the next.
TEST(ReorderHint, IsAllThatAnEncoderLeavesOutByDefault) {
  const SyntheticScene scene = testing::busy_scene();
  for (int references = 1; references <= 8; ++references) {
    EncoderOptions options = encoding_of(scene);
    options.profile.size = {16 * references, 48 + 2 * references};
    options.reference_frames = references;
    options.b_frames = references % 3;
    const auto bare = encode_scene(scene, 4, options);
    options.reorder_hint = true;
    const auto hinted = encode_scene(scene, 4, options);

    SCOPED_TRACE(references);
    EXPECT_LT(bare[0].bytes.size(), hinted[0].bytes.size());
    EXPECT_EQ(without_reorder_hint(hinted[0].bytes), bytes_of(bare[0]));
    EXPECT_EQ(without_reorder_hint(bare[0].bytes), bytes_of(bare[0]));
    EXPECT_EQ(bytes_of(hinted[1]), bytes_of(bare[1]));
    EXPECT_EQ(bare[0].format->size, options.profile.size);
    EXPECT_EQ(bare[0].format->declared_fps, scene.options().fps);
  }
}

TEST(ReorderHint, ADamagedParameterSetIsLeftAsItIs) {
  const Bytes unit{0, 0, 1, 0x67, 0x64, 0, 0, 1, 0x68, 0xEE};
  EXPECT_EQ(without_reorder_hint(unit), unit);
  EXPECT_TRUE(without_reorder_hint({}).empty());
}

}  // namespace
}  // namespace ocelli

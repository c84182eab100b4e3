#include "tests/conformance/harness/conformance.h"
#include "tests/conformance/harness/patterns.h"

namespace ocelli::testing {
namespace {

using BlockStatsConformance = Conformance;

Script sampled(Script script) {
  for (Take& take : script.takes) take.block_stats = true;
  return script;
}

TEST_F(BlockStatsConformance, AwkwardSizes) {
  std::vector<Script> scripts;
  for (const Size size : awkward_sizes()) {
    const FrameLayout layout{size, scripts.size() % 3 == 0 ? PixelFormat::gray : PixelFormat::nv12};
    scripts.push_back(sampled(script("noise", {noise(layout, 1), noise(layout, 2)}, bare_settings())));
  }
  expect_conforming(scripts);
}

TEST_F(BlockStatsConformance, ShrunkAndOnlyWhenAskedFor) {
  std::vector<Script> scripts;
  for (const int max_side : {0, 330, 220, 90}) {
    Script& one =
        scripts.emplace_back(script("scene", moving_scene({{641, 361}}, 1, 6), {.max_side = max_side}, {}));
    for (std::size_t i = 0; i < one.takes.size(); ++i)
      one.takes[i].block_stats = (i + scripts.size()) % 2 == 0;
    one.takes[3].scope = Scope::background_only;
  }
  expect_conforming(scripts);
}

TEST_F(BlockStatsConformance, EveryFrameOfFullBatchesInFlight) {
  std::vector<Script> scripts;
  for (int i = 0; i < device().analyzer().limits().frames; ++i) {
    const FrameLayout layout{{2 + i % 5, 2}};
    scripts.push_back(
        sampled(script("noise", {noise(layout, i), noise(layout, i + 1)}, bare_settings(), {})));
  }
  expect_conforming(scripts);
}

TEST_F(BlockStatsConformance, LargestSums) {
  const Frame checkers =
      drawn({max_picture_side, max_picture_side}, [](int x, int y) { return (x + y) % 2 * 255; });
  expect_conforming({sampled(script("checkers", {checkers}, bare_settings(), {}))});
}

}  // namespace
}  // namespace ocelli::testing

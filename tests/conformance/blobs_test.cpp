#include "tests/conformance/harness/conformance.h"
#include "tests/conformance/harness/mask_script.h"

namespace ocelli::testing {
namespace {

using BlobsConformance = Conformance;

// The masks that labelling finds hardest: the most runs, the most blobs, the longest chains of merges.
std::vector<Script> hard_masks(Size size) {
  std::vector<Script> scripts;
  const auto add = [&](const char* name, const Frame& mask) {
    scripts.push_back(mask_script(name, mask, bare_settings()));
  };
  const auto where = [&](auto white) {
    return drawn(size, [&](int x, int y) { return white(x, y) ? 255 : 0; });
  };
  add("full", flat(size, 255));
  add("checkerboard", where([](int x, int y) { return (x + y) % 2 == 0; }));
  add("dots", where([](int x, int y) { return x % 2 == 0 && y % 2 == 0; }));
  add("comb joined at the bottom", where([&](int x, int y) { return x % 2 == 0 || y == size.height - 1; }));
  add("spiral", spiral(size, 1, 255));
  add("noise near percolation", speckles(size, 1, 0.4));
  return scripts;
}

TEST_F(BlobsConformance, TheLargestComeFirstAndTiesInReadingOrder) {
  Frame mask = flat({100, 50}, 0);
  for (const Box box :
       std::vector<Box>{{60, 2, 2, 3}, {5, 3, 3, 2}, {30, 20, 10, 10}, {40, 30, 1, 1}, {99, 49, 1, 1}}) {
    mask = painted(mask, box, 255);
  }
  FrameResult last;
  play(device(), {mask_script("boxes", mask, bare_settings())},
       [&](std::size_t, std::size_t, const FrameResult& result) { last = result; });
  const std::vector<Blob> wanted{
      {{30, 20, 11, 11}, 101}, {{60, 2, 2, 3}, 6}, {{5, 3, 3, 2}, 6}, {{99, 49, 1, 1}, 1}};
  EXPECT_EQ(last.blobs, wanted);
  EXPECT_EQ(last.blob_count, 4);
  EXPECT_EQ(last.foreground_pixels, 114);
}

TEST_F(BlobsConformance, HardMasks) {
  for (const Size size : {Size{64, 64}, Size{333, 271}, Size{1100, 37}}) expect_conforming(hard_masks(size));
}

TEST_F(BlobsConformance, ShapesWhoseFirstPixelIsNotTheCornerOfTheirBox) {
  const Size size{333, 271};
  const auto nested_cups = [&](int x, int y) {
    return std::min({x, size.width - 1 - x, size.height - 1 - y}) % 2 * 255;
  };
  expect_conforming(
      {mask_script("nested cups", drawn(size, nested_cups), bare_settings()),
       mask_script("rising diagonals", drawn(size, [](int x, int y) { return (x + y) % 3 == 0 ? 255 : 0; }),
                   bare_settings()),
       mask_script("falling diagonals",
                   drawn(size, [](int x, int y) { return (x + 2 * y) % 3 == 0 ? 255 : 0; }), bare_settings()),
       mask_script("rows", drawn(size, [](int, int y) { return y % 2 * 255; }), bare_settings())});
}

TEST_F(BlobsConformance, CountsAroundTheLimit) {
  std::vector<Script> scripts;
  for (const int count : {0, 1, max_blobs - 1, max_blobs, max_blobs + 1, 3 * max_blobs}) {
    // Bars of three heights, so that the limit cuts through a tie.
    const Frame bars =
        drawn({400, 5}, [&](int x, int y) { return x % 2 == 0 && x / 2 < count && y <= x % 3 ? 255 : 0; });
    scripts.push_back(mask_script(std::to_string(count) + " bars", bars, bare_settings()));
  }
  expect_conforming(scripts);
}

TEST_F(BlobsConformance, MinimumSize) {
  const Size size{256, 128};
  std::vector<Script> scripts;
  for (const int pixels : {1, 2, 3, 10, 50, 256 * 128}) {
    AnalysisSettings settings = bare_settings();
    settings.motion.min_size = pixels / static_cast<double>(size.pixels());
    const std::string least = " of at least " + std::to_string(pixels);
    scripts.push_back(mask_script("noise" + least, speckles(size, 1, 0.3), settings));
    scripts.push_back(mask_script("full" + least, flat(size, 255), settings));
  }
  expect_conforming(scripts);
}

TEST_F(BlobsConformance, AwkwardSizes) {
  std::vector<Script> scripts;
  for (const Size size : awkward_sizes()) {
    for (const double share : {0.15, 0.45, 0.9}) {
      scripts.push_back(mask_script("noise of " + std::to_string(share), speckles(size, size.width, share),
                                    bare_settings()));
    }
  }
  expect_conforming(scripts);
}

TEST_F(BlobsConformance, LargeHardMasks) {
  expect_conforming(hard_masks({1920, 1080}));
  expect_conforming({mask_script("noise", speckles({3840, 2160}, 1, 0.4), bare_settings())});
}

}  // namespace
}  // namespace ocelli::testing

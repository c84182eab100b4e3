#include <fmt/core.h>

#include <algorithm>
#include <opencv2/core.hpp>

#include "tests/conformance/harness/conformance.h"
#include "tests/conformance/harness/mat.h"
#include "tests/conformance/harness/patterns.h"
#include "vision/pearson.h"

namespace ocelli::testing {
namespace {

using Pairs = std::vector<CorrelatedPair>;
constexpr Size size = thumbnail_layout.size;

// Look-alikes, twins, flat pictures and the largest sums there are, in no regular place.
std::vector<Frame> views(int count) {
  std::vector<Frame> all;
  for (int i = 0; i < count; ++i) {
    if (i % 11 == 5) {
      all.push_back(flat(size, i % 2 * 255));
    } else if (i % 7 == 3) {
      all.push_back(noise(thumbnail_layout, i % 3, 254, 255));
    } else {
      all.push_back(painted(clouds(size, i % 13), {i % 150, i % 100, 1 + i % 40, 20}, i % 256));
    }
  }
  return all;
}

// OpenCV sums bytes in integers, and a double holds the totals exactly.
Pairs every_pair(const std::vector<Frame>& pictures) {
  const auto dot = [&](int a, int b) {
    return static_cast<std::int64_t>(luma_of(*pictures[a]).dot(luma_of(*pictures[b])));
  };
  const int count = static_cast<int>(pictures.size());
  std::vector<Moments> each(count);
  for (int i = 0; i < count; ++i) {
    each[i] = moments(size.pixels(), static_cast<std::int64_t>(cv::sum(luma_of(*pictures[i]))[0]), dot(i, i));
  }
  Pairs pairs;
  for (int a = 0; a < count; ++a) {
    for (int b = a + 1; b < count; ++b)
      pairs.push_back({a, b, pearson(size.pixels(), each[a], each[b], dot(a, b))});
  }
  return pairs;
}

std::string describe(const Pairs& pairs, std::size_t index) {
  if (index >= pairs.size()) return "missing";
  return fmt::format("({}, {}) with {}", pairs[index].first, pairs[index].second, pairs[index].correlation);
}

class CorrelationConformance : public Conformance {
 protected:
  void expect_pairs(const std::vector<Frame>& pictures, float least, Pairs wanted) {
    std::vector<std::uint8_t> bytes;
    for (const Frame& one : pictures)
      bytes.insert(bytes.end(), one->view().data, one->view().data + thumbnail_layout.bytes());
    std::erase_if(wanted, [&](const CorrelatedPair& pair) { return pair.correlation < least; });
    const Pairs got = device().analyzer().correlate(bytes, least);
    if (got == wanted) return;
    const std::size_t first = std::ranges::mismatch(got, wanted).in1 - got.begin();
    int differing = 0;
    for (std::size_t i = 0; i < std::min(got.size(), wanted.size()); ++i)
      differing += got[i] == wanted[i] ? 0 : 1;
    ADD_FAILURE() << fmt::format(
        "{} pictures from {}: {} pairs for {} wanted, {} differ; first, pair {} is {}, not {}",
        pictures.size(), least, got.size(), wanted.size(), differing, first, describe(got, first),
        describe(wanted, first));
  }
};

TEST_F(CorrelationConformance, TwinsNegativesAndFlatPictures) {
  const Frame view = clouds(size, 1);
  const Frame negative = drawn(size, [&](int x, int y) { return 255 - view->view().luma(y)[x]; });
  const std::vector<Frame> pictures{view, flat(size, 9), view, negative, flat(size, 9)};
  const Pairs all{{0, 1, 0}, {0, 2, 1}, {0, 3, -1}, {0, 4, 0}, {1, 2, 0},
                  {1, 3, 0}, {1, 4, 0}, {2, 3, -1}, {2, 4, 0}, {3, 4, 0}};
  for (const float least : {-1.0F, 0.0F, 0.5F, 1.0F}) expect_pairs(pictures, least, all);
}

TEST_F(CorrelationConformance, EveryPairOfAFewPictures) {
  for (const int count : {0, 1, 2, 3, 4, 5, 15, 16, 17, 33, 65}) {
    const std::vector<Frame> pictures = views(count);
    expect_pairs(pictures, -1, every_pair(pictures));
  }
}

TEST_F(CorrelationConformance, APairExactlyAtTheThresholdIsKept) {
  const std::vector<Frame> pictures = views(30);
  const Pairs all = every_pair(pictures);
  for (std::size_t i = 0; i < all.size(); i += 37) expect_pairs(pictures, all[i].correlation, all);
}

TEST_F(CorrelationConformance, LargeHundredsOfPictures) {
  for (const int count : {128, 257, 389}) {
    const std::vector<Frame> pictures = views(count);
    const Pairs all = every_pair(pictures);
    for (const float least : {-1.0F, 0.9F}) expect_pairs(pictures, least, all);
  }
}

}  // namespace
}  // namespace ocelli::testing

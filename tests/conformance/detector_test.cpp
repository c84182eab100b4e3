#include <gmock/gmock.h>

#include <cstdlib>
#include <future>

#include "tests/conformance/harness/footage.h"
#include "tests/conformance/harness/looks.h"
#include "tests/conformance/harness/patterns.h"
#include "tests/conformance/test_device.h"
#include "tests/networks/random_network.h"
#include "tests/support/tiny_network.h"
#include "vision/areas.h"
#include "vision/network/onnx.h"

namespace ocelli::testing {
namespace {

class DetectorConformance : public ::testing::Test {
 protected:
  void SetUp() override {
    open(nullptr);
    if (!device) GTEST_SKIP() << "this machine does not have the device";
  }
  void open(std::shared_ptr<const Network> network) {
    device.reset();
    device = open_test_device({.ring_bytes = std::size_t{64} << 20, .network = std::move(network)});
  }
  void open_random(const RandomNetwork& network) {
    open(parse_network(network.model.SerializeAsString(), "random.onnx"));
  }

  std::unique_ptr<Device> device;
};

// The detection that the reference gives for one cell, in a look at a whole frame of the input's size.
void expect_cell(const Tensor& head, int y, int x, const std::vector<Detection>& found) {
  const int stride = RandomNetwork::input.width / head.size.width;
  const auto span = [&](int cell, int axis) {
    const double length = std::exp(double{head.at(2 + axis, y, x)}) * stride;
    const double start = (1.0 * cell + head.at(axis, y, x)) * stride - length / 2;
    return std::pair(static_cast<int>(std::lround(start)), static_cast<int>(std::lround(start + length)));
  };
  const auto [left, right] = span(x, 0);
  const auto [top, bottom] = span(y, 1);
  const Box box{left, top, right - left, bottom - top};
  const auto match =
      std::ranges::find_if(found, [&](const auto& one) { return distance(one.box, box) <= 1; });
  ASSERT_NE(match, found.end()) << "cell " << x << ", " << y << " of stride " << stride;

  const auto confidence = [&](int label) { return head.at(4, y, x) * head.at(5 + label, y, x); };
  const int label = static_cast<int>(match->classification.kind) - 1;
  EXPECT_NEAR(match->classification.confidence, confidence(label), 0.004);
  EXPECT_NEAR(confidence(label), std::max({confidence(0), confidence(1), confidence(2)}), 0.004);
}

TEST_F(DetectorConformance, ThereIsNoneWithoutANetwork) {
  EXPECT_EQ(device->detector(), nullptr);
}

TEST_F(DetectorConformance, RandomNetworksGiveWhatTheirOperatorsSay) {
  for (const unsigned seed : {1U, 6U}) {
    const Frame frame = noise({RandomNetwork::input}, seed, 16, 235);
    const RandomNetwork reference(seed, bgr_planes(*frame));
    open_random(reference);
    const auto found =
        look_at(*device, *frame, {0, 0, RandomNetwork::input.width, RandomNetwork::input.height});

    ASSERT_EQ(found.size(), 75U);
    // Otherwise a layer could be wrong within the tolerance.
    EXPECT_GT(found.front().classification.confidence - found.back().classification.confidence, 0.15);
    for (const Tensor& head : reference.heads) {
      for (int i = 0; i < head.size.pixels(); ++i)
        expect_cell(head, i / head.size.width, i % head.size.width, found);
    }
  }
}

TEST_F(DetectorConformance, BoxesAreInSourcePixelsWhateverTheScale) {
  open(tiny_network());
  for (const int side : {96, 192, 700, 2000}) {
    Image frame = backdrop({side + 75, side + 33});
    const Box region{51, 17, side, side * 3 / 4};
    const Box walker{region.x + side / 10, region.y + side / 12, side / 6, side / 4};
    const Box car{region.x + side * 6 / 10, region.y + side / 2, side / 3, side / 6};
    paint(frame, walker, white);
    paint(frame, car, red);
    auto found = look_at(*device, frame, region);

    ASSERT_EQ(found.size(), 2U) << side;
    std::ranges::sort(found, {}, [](const Detection& one) { return one.box.x; });
    EXPECT_EQ(found[0].classification.kind, ObjectClass::person);
    EXPECT_EQ(found[1].classification.kind, ObjectClass::vehicle);
    EXPECT_EQ(found[1].classification.label, "car");
    EXPECT_LE(distance(found[0].box, walker), 2 + side / 60) << side;
    EXPECT_LE(distance(found[1].box, car), 2 + side / 60) << side;
  }
}

TEST_F(DetectorConformance, GrayFramesAndSliversAreLookedAt) {
  open(tiny_network());
  const Frame frame = painted(flat({301, 203}, 40), {100, 60, 50, 90}, 235);
  const auto found = look_at(*device, *frame, {0, 0, 301, 203});
  ASSERT_EQ(found.size(), 1U);
  EXPECT_LE(distance(found[0].box, {100, 60, 50, 90}), 6);
  for (const Box sliver : {Box{300, 202, 1, 1}, Box{0, 202, 301, 1}, Box{300, 0, 1, 203}})
    EXPECT_THAT(look_at(*device, *frame, sliver), ::testing::IsEmpty());
  EXPECT_THROW(look_at(*device, *frame, {300, 0, 2, 10}), Error);
}

TEST_F(DetectorConformance, NothingHiddenReachesTheNetwork) {
  open_random(RandomNetwork(1));
  const Size size{641, 363};
  const std::vector<Polygon> areas{{{0.2, 0.1}, {0.6, 0.3}, {0.3, 0.8}}, {{0.7, 0}, {0.703, 0}, {0.9, 1}}};
  const BitPlane hidden = rasterize(areas, size);
  const Frame frame = noise({size}, 3);
  Image changed = *frame;
  for (int i = 0; i < size.pixels(); ++i) {
    if (hidden.get(i % size.width, i / size.width))
      paint(changed, {i % size.width, i / size.width, 1, 1}, red);
  }
  for (const Box region : {Box{0, 0, 641, 363}, Box{121, 33, 77, 51}, Box{401, 5, 240, 211}}) {
    EXPECT_EQ(look_at(*device, *frame, region, &hidden), look_at(*device, changed, region, &hidden));
    EXPECT_NE(look_at(*device, *frame, region), look_at(*device, changed, region));
  }
}

TEST_F(DetectorConformance, BatchesFromSeveralThreadsKeepTheirLooksApart) {
  open(tiny_network());
  const int batch = device->detector()->info().batch;
  const auto patch = [](int look) { return Box{10 + look % 13 * 9, 10 + look % 7 * 15, 40, 56}; };
  const std::vector<Polygon> everything{{{0, 0}, {1, 0}, {1, 1}, {0, 1}}};
  const BitPlane hidden = rasterize(everything, {192, 192});
  const auto run = [&](int first, int count) {
    std::vector<FrameSlot> slots;
    std::vector<LookJob> jobs;
    for (int look = first; look < first + count; ++look) {
      Image frame = backdrop({192, 192});
      paint(frame, patch(look), green);
      slots.push_back(in_ring(*device, frame));
      jobs.push_back({slots.back().view(), {0, 0, 192, 192}, look % 5 == 4 ? &hidden : nullptr});
    }
    const LookResults results = device->detector()->detect(jobs);
    EXPECT_GT(results.busy.count(), 0);
    ASSERT_EQ(std::ssize(results.looks), count);
    for (int i = 0; i < count; ++i) {
      ASSERT_EQ(results.looks[i].size(), jobs[i].hidden ? 0U : 1U);
      if (jobs[i].hidden) continue;
      EXPECT_LE(distance(results.looks[i][0].box, patch(first + i)), 3);
      EXPECT_EQ(results.looks[i][0].classification.kind, ObjectClass::animal);
    }
  };
  const std::uint64_t allocations = device->memory().allocations;
  std::vector<std::future<void>> calls;
  for (const int count : {64, 1, 3, 17, 33, 5, 64, 2})
    calls.push_back(std::async(std::launch::async, run, 7 * calls.size(), std::min(count, batch)));
  for (auto& call : calls) call.get();
  EXPECT_EQ(device->memory().allocations, allocations);
}

TEST_F(DetectorConformance, RealWeightsFindTheWalkersAndTheParkedVehicles) {
  const char* model = secure_getenv("OCELLI_TEST_MODEL");
  if (!model) GTEST_SKIP() << "OCELLI_TEST_MODEL names no model";
  open(load_network(model));
  const auto found = look_at(*device, *footage(101, PixelFormat::nv12).back(), {0, 0, 768, 576});
  const auto seen = [&](ObjectClass kind, Box box) {
    return std::ranges::any_of(found, [&](const Detection& one) {
      return one.classification.kind == kind && one.classification.confidence > 0.5 &&
             distance(one.box, box) < 10;
    });
  };
  EXPECT_TRUE(seen(ObjectClass::person, {346, 198, 33, 76}));
  EXPECT_TRUE(seen(ObjectClass::person, {588, 154, 32, 83}));
  EXPECT_TRUE(seen(ObjectClass::vehicle, {651, 42, 73, 58}));
}

}  // namespace
}  // namespace ocelli::testing

#include "vision/network/candidates.h"

#include <gtest/gtest.h>

#include <cmath>

#include "tests/support/tiny_network.h"

namespace ocelli::testing {
namespace {

constexpr int person = 0;
constexpr int car = 2;
constexpr int truck = 7;
constexpr int bench = 13;

// Of a region twice the size of the tiny network's input, whose grid has 24x24 cells of 8 pixels.
std::vector<Detection> detections(const std::vector<Candidate>& candidates) {
  const Image frame(FrameLayout{{500, 400}});
  return suppress(candidates, *tiny_network(), Letterbox({frame.view(), {100, 50, 384, 288}}, {192, 192}));
}

Candidate at(int column, int row, int label, float confidence, float log_side = std::log(6.F)) {
  return {
      .cell = row * 24 + column, .label = label, .confidence = confidence, .box = {0, 0, log_side, log_side}};
}

TEST(Candidates, TheSurestOfAClassSuppressesThoseThatItOverlaps) {
  const auto found = detections({at(11, 10, car, 0.5), at(10, 10, truck, 0.8), at(10, 11, person, 0.3),
                                 at(14, 10, car, 0.2), at(10, 9, bench, 0.9)});
  EXPECT_EQ(found, (std::vector<Detection>{{{212, 162, 96, 96}, {ObjectClass::vehicle, "truck", 0.8F}},
                                           {{212, 178, 96, 96}, {ObjectClass::person, "person", 0.3F}},
                                           {{276, 162, 96, 96}, {ObjectClass::vehicle, "car", 0.2F}}}));
}

TEST(Candidates, BoxesStayInTheRegionAndThoseThatAreNoneAreLeftOut) {
  const auto found = detections({at(0, 17, person, 0.5), at(10, 23, person, 0.9), at(10, 5, car, 0.9, 200),
                                 at(10, 5, car, 0.9, NAN), at(10, 5, car, 0.9, -30)});
  ASSERT_EQ(found.size(), 1U);
  EXPECT_EQ(found[0].box, (Box{100, 274, 48, 64}));
}

}  // namespace
}  // namespace ocelli::testing

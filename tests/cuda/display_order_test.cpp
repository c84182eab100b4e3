#include "cuda/nvdec/display_order.h"

#include <gmock/gmock.h>

#include <sstream>

namespace ocelli::cuda {
namespace {

struct DisplayOrderTest : ::testing::Test {
  DisplayOrderTest() { order.set_guessing(true); }

  // Pictures are written as their type and order count, with I for one that restarts. Returns the counts that
  // are due after each, with a bar between one picture's and the next's.
  std::string feed(const std::string& pictures) {
    std::istringstream words(pictures);
    std::string shown;
    char type = 0;
    for (int count = 0; words >> type >> count;) {
      order.add({.index = next,
                 .surface = next,
                 .order_count = count,
                 .restarts = type == 'I',
                 .b_frame = type == 'B'});
      ++next;
      shown += take() + '|';
    }
    return shown;
  }

  std::string take() {
    std::string shown;
    for (const PendingPicture& due : std::exchange(order.due(), {}))
      shown += (shown.empty() ? "" : " ") + std::to_string(due.order_count);
    return shown;
  }

  DisplayOrder order;
  int next = 0;
};

TEST_F(DisplayOrderTest, AStreamThatDoesNotReorderIsNeverHeld) {
  EXPECT_EQ(feed("I0 P2 P4 P6 I0 P2"), "0|2|4|6|0|2|");
  EXPECT_EQ(feed("I0 P1 P2 P3"), "0|1|2|3|");
}

TEST_F(DisplayOrderTest, AWiderStepIsLearnedFromOnePicture) {
  EXPECT_EQ(feed("I0 P4 P8 P12 I0 P4"), "0||4 8|12|0|4|");
}

TEST_F(DisplayOrderTest, BFramesComeInOrderAndAsSoonAsTheyCan) {
  EXPECT_EQ(feed("I0 P6 B2 B4 P8 P16 B12 B10 B14"), "0||2|4 6|8|||10 12|14 16|");
}

TEST_F(DisplayOrderTest, APictureWaitsNoLongerForOneThatWasLeftOut) {
  EXPECT_EQ(feed("I0 P6 B2 P12 B10 P18"), "0||2|6||10 12|");
}

TEST_F(DisplayOrderTest, AWiderStepIsForgottenAtTheFirstBFrame) {
  EXPECT_EQ(feed("I0 P6 P12 B8 P18 B14 B16"), "0||6 12|8||14|16 18|");
}

TEST_F(DisplayOrderTest, ARestartReleasesAllBeforeIt) {
  EXPECT_EQ(feed("I0 P6 I0 P2"), "0||6 0|2|");
}

TEST_F(DisplayOrderTest, AResetOfTheCountsLosesNothing) {
  EXPECT_EQ(feed("I0 P2 P4 P6 P2 P4"), "0|2|4|6|2|4|");
}

TEST_F(DisplayOrderTest, AfterAWrongGuessOnlyTheParserReleases) {
  EXPECT_EQ(feed("I0 P2 B1 P4 B3"), "0|2|1|||");
  order.clear();
  order.set_guessing(true);
  EXPECT_EQ(feed("I0"), "|");
  order.release(next - 1);
  EXPECT_EQ(take(), "0");
}

TEST_F(DisplayOrderTest, TheParserDoesNotReleaseAPictureTwice) {
  EXPECT_EQ(feed("I0"), "0|");
  order.release(0);
  EXPECT_EQ(take(), "");
}

TEST_F(DisplayOrderTest, SurfacesAreFreedInDisplayOrderAcrossARestart) {
  order.set_guessing(false);
  EXPECT_EQ(feed("P20 B18 I4 B0 B2 P8"), "||||||");
  EXPECT_TRUE(order.holds(1));
  EXPECT_TRUE(order.release_first());
  EXPECT_FALSE(order.holds(1));
  order.release_all();
  EXPECT_EQ(take(), "18 20 0 2 4 8");
  EXPECT_FALSE(order.release_first());
}

TEST_F(DisplayOrderTest, APictureThatTheParserNeverShowsGoesWithItsIndex) {
  order.set_guessing(false);
  feed("I0");
  next = 0;
  feed("P2");
  order.release_all();
  EXPECT_EQ(take(), "2");
}

}  // namespace
}  // namespace ocelli::cuda

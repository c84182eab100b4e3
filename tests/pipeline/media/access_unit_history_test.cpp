#include "pipeline/media/access_unit_history.h"

#include <gtest/gtest.h>

namespace ocelli {
namespace {

using namespace std::chrono_literals;

struct AccessUnitHistoryTest : ::testing::Test {
  AccessUnitHistoryTest() { history.set_length(3s); }

  // Ten units a second, of which each twentieth is a keyframe.
  void send(int units, std::size_t bytes = 1) {
    for (; units > 0; --units, ++sent) {
      history.add({.bytes = {data.data(), bytes},
                   .format = format,
                   .time = sent * 100ms,
                   .arrival = Instant(sent * 100ms),
                   .keyframe = sent % 20 == 0,
                   .recovery_frames = sent % 20 == 0 ? recovery_frames : 0});
    }
  }

  AccessUnitHistory history;
  std::vector<std::uint8_t> data = std::vector<std::uint8_t>(AccessUnitHistory::max_bytes / 16);
  std::shared_ptr<const StreamFormat> format = std::make_shared<StreamFormat>();
  int sent = 0;
  int recovery_frames = 0;
};

TEST_F(AccessUnitHistoryTest, KeepsTheFewestWholeGroupsThatCoverItsLength) {
  send(90);
  EXPECT_EQ(history.units().at(0).unit.time, 4s);
  send(1);
  EXPECT_EQ(history.units().at(0).unit.time, 6s);
  EXPECT_EQ(history.units().size(), 31U);
  history.set_length({});
  send(20);
  EXPECT_TRUE(history.units().empty());
}

TEST_F(AccessUnitHistoryTest, ReachesFurtherBackByTheTimeThatAGradualRefreshTakes) {
  recovery_frames = 25;
  send(115);
  EXPECT_EQ(history.units().at(0).unit.time, 4s);
  send(1);
  EXPECT_EQ(history.units().at(0).unit.time, 6s);
}

TEST_F(AccessUnitHistoryTest, HoldsAtItsFullestWhatIsExpectedOfIt) {
  constexpr std::size_t unit_bytes = 50'000;
  std::size_t most = 0;
  while (sent < 200) {
    send(1, unit_bytes);
    most = std::max(most, history.units().size() * unit_bytes);
  }
  EXPECT_NEAR(static_cast<double>(most) / AccessUnitHistory::expected_bytes(3s, 10, 10 * 8 * unit_bytes), 1,
              0.03);
}

TEST_F(AccessUnitHistoryTest, AGroupThatIsTooLargeGoesAndTheNextIsKept) {
  send(20, data.size());
  EXPECT_TRUE(history.units().empty());
  send(5);
  EXPECT_EQ(history.units().size(), 5U);
}

TEST_F(AccessUnitHistoryTest, MarksEachBreakAndChangeOfFormatAndGoesOnAtAKeyframe) {
  history.set_length(1min);
  send(10);
  history.mark_break();
  send(30);
  format = std::make_shared<StreamFormat>(StreamFormat{.size = {640, 480}});
  send(21);
  std::vector<MediaTime> starts;
  for (const KeptUnit& kept : history.units()) {
    if (!kept.follows) starts.push_back(kept.unit.time);
  }
  EXPECT_EQ(starts, (std::vector<MediaTime>{0s, 2s, 4s}));
  EXPECT_EQ(history.units().back().number, 51U);
}

TEST_F(AccessUnitHistoryTest, KeepsWhatIsHeldForAsLongAsItIs) {
  auto hold = std::make_shared<const Instant>(3s);
  history.hold(hold);
  send(200);
  EXPECT_EQ(history.units().at(0).unit.time, 2s);
  hold = nullptr;
  send(1);
  EXPECT_EQ(history.units().at(0).unit.time, 16s);
}

}  // namespace
}  // namespace ocelli

#include "pipeline/evidence/recording.h"

#include <gtest/gtest.h>

#include <utility>

namespace ocelli {
namespace {

using namespace std::chrono_literals;
using Tenths = std::chrono::duration<int, std::deci>;
using Stretches = std::vector<std::pair<int, int>>;  // first and last tenth

// Both streams have ten frames a second. The main one has a keyframe every 2 s, and the other every 3 s.
class RecordingTest : public ::testing::Test {
 protected:
  RecordingTest() {
    footage->keep(8s);
    footage->set_main("");
  }

  void run_until(Tenths end, std::optional<std::pair<Tenths, Tenths>> wanted = {}) {
    for (; now < end; ++now) {
      const auto send = [&](StreamRole role, int interval) {
        footage->add(role, {.format = format,
                            .time = now,
                            .arrival = at(now) + delay,
                            .keyframe = now.count() % interval == 0});
      };
      send(StreamRole::analysed, 30);
      if (main_sends) send(StreamRole::main, main_interval);
      if (wanted && now.count() % 3 == 0)
        recording.advance(at(wanted->first), at(wanted->second), at(now), spare_main);
    }
  }

  // Of each run.
  Stretches given(StreamRole role, bool blanked = false) const {
    Stretches stretches;
    const ocelli::Run* run = nullptr;
    for (const Chunk& chunk : chunks) {
      if (chunk.run->role != role || chunk.run->blanked != blanked) continue;
      for (const KeptUnit& kept : chunk.units) {
        const int tenth = std::chrono::floor<Tenths>(kept.unit.time).count();
        if (std::exchange(run, chunk.run.get()) != chunk.run.get()) {
          EXPECT_TRUE(kept.unit.keyframe) << tenth;
          stretches.emplace_back(tenth, tenth - 1);
        }
        EXPECT_EQ(++stretches.back().second, tenth);
      }
    }
    return stretches;
  }

  static Instant at(Tenths time) { return Instant(1h + time); }

  const std::shared_ptr<Footage> footage = std::make_shared<Footage>();
  const std::shared_ptr<const StreamFormat> format =
      std::make_shared<StreamFormat>(StreamFormat{.codec = Codec::h264});
  std::vector<Chunk> chunks;
  Recording recording{footage, [this](Chunk chunk) { chunks.push_back(std::move(chunk)); }};
  Tenths now{};
  std::chrono::milliseconds delay{};
  bool main_sends = true;
  bool spare_main = false;
  int main_interval = 20;
};

TEST_F(RecordingTest, TimesThatOverlapAreGivenOnceFromTheKeyframeBeforeThem) {
  run_until(10s);
  run_until(16s, {{5s, 15s}});
  recording.rest();
  run_until(18s);
  run_until(130s, {{13s, 125s}});
  recording.rest();
  run_until(150s);
  run_until(160s, {{145s, 155s}});
  recording.rest();
  EXPECT_EQ(given(StreamRole::main), (Stretches{{40, 1250}, {1440, 1550}}));
  EXPECT_EQ(given(StreamRole::analysed), Stretches{});
}

TEST_F(RecordingTest, NoPictureIsSkippedWhenAQuickerArrivalDatesThoseBeforeItEarlier) {
  footage->set_main(std::nullopt);
  delay = 270ms;
  run_until(10s);
  run_until(Tenths(118), {{5s, 15s}});
  for (; delay > 0ms; run_until(now + Tenths(1), {{5s, 15s}})) delay -= 90ms;
  run_until(16s, {{5s, 15s}});
  recording.rest();
  EXPECT_EQ(given(StreamRole::analysed), (Stretches{{30, 150}}));
}

TEST_F(RecordingTest, NoMoreThanAFewSecondsAreHeldBackHoweverRareKeyframesAre) {
  main_interval = 200;
  run_until(10s);
  while (now < 40s) {
    run_until(now + 1s, {{5s, 1h}});
    EXPECT_GE(given(StreamRole::main).at(0).second, (now - 4s).count());
  }
}

TEST_F(RecordingTest, TheAnalysedStreamFillsInWhileTheMainOneIsAway) {
  const std::pair<Tenths, Tenths> wanted{5s, 40s};
  run_until(10s);
  run_until(13s, wanted);
  main_sends = false;
  footage->set_main("the main stream was offline");
  run_until(20s, wanted);
  main_sends = true;
  footage->connected(StreamRole::main);
  // And over a loss of packets, which is too short to be a silence.
  run_until(Tenths(311), wanted);
  footage->mark_break(StreamRole::main);
  run_until(41s, wanted);
  recording.rest();
  EXPECT_EQ(given(StreamRole::main), (Stretches{{40, 129}, {200, 310}, {320, 400}}));
  const Stretches filled = given(StreamRole::analysed);
  ASSERT_EQ(filled.size(), 2U);
  EXPECT_EQ(filled[0].first, 120);
  EXPECT_NEAR(filled[0].second, 199, 1);
  EXPECT_EQ(filled[1], std::pair(300, 320));
  EXPECT_EQ(recording.replacement_reason(), "the main stream was offline");
}

TEST_F(RecordingTest, OnceAnAreaIsDrawnNothingMoreIsGivenPlainAndNothingIsMissed) {
  run_until(10s);
  run_until(Tenths(135), {{5s, 20s}});
  const Stretches plain = given(StreamRole::main);
  footage->set_privacy({{{0, 0}, {1, 0}, {1, 1}}});
  run_until(21s, {{5s, 20s}});
  recording.rest();
  EXPECT_EQ(given(StreamRole::main), plain);
  EXPECT_EQ(given(StreamRole::main, true), (Stretches{{plain.at(0).second + 1, 200}}));
  EXPECT_TRUE(chunks.back().last);
}

TEST_F(RecordingTest, BlankingThatFallsBehindTurnsToTheAnalysedStreamAndBack) {
  footage->set_privacy({{{0, 0}, {1, 0}, {1, 1}}});
  run_until(10s);
  for (const bool spare : {false, true, false}) {
    spare_main = spare;
    run_until(now + 12s, {{5s, 45s}});
  }
  recording.rest();
  EXPECT_EQ(given(StreamRole::main, true), (Stretches{{40, 219}, {320, 450}}));
  EXPECT_EQ(given(StreamRole::analysed, true), (Stretches{{210, 339}}));
}

}  // namespace
}  // namespace ocelli

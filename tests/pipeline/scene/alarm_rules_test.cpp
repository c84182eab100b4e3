// Occupancy, cooldowns, edits of shapes, and what is left to count.

#include <gmock/gmock.h>

#include <cmath>
#include <random>

#include "pipeline/scene/redrawing.h"
#include "tests/pipeline/scene/stage.h"

namespace ocelli {
namespace {

using namespace std::chrono_literals;
using enum EventType;
using ::testing::DoubleNear;
using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::SizeIs;

auto about(double seconds) {
  return DoubleNear(seconds, 0.5);
}

// Each is in the zone from 2.5 to 5.5 s after their start, and crosses the line at 4 s.
Script passers(const std::vector<double>& starts) {
  return [=](double t) {
    Boxes boxes;
    for (const double start : starts) {
      if (t >= start && t < start + 8) boxes.push_back(walker(100 + 100 * (t - start)));
    }
    return boxes;
  };
}

// Is in the zone from 2.5 s on, and paces up and down in it, away from the line.
Boxes loitering(double t) {
  return {walker(t < 3.2 ? 100 + 100 * t : 420 + 50 * std::sin(1.5 * (t - 3.2)))};
}

Script hidden(double from, double to, const Script& script) {
  return [=](double t) { return t > from && t < to ? Boxes{} : script(t); };
}

Script both(const Script& one, const Script& other) {
  return [=](double t) {
    Boxes boxes = one(t);
    for (Box box : other(t)) {
      box.y += 150;
      boxes.push_back(box);
    }
    return boxes;
  };
}

struct AlarmRules : ::testing::TestWithParam<double>, Stage {
  AlarmRules() {
    fps = GetParam();
    zone().report = ZoneReport::occupancy;
    after_frame = [this](double) {
      tallies.insert(tallies.end(), frame.tallies.begin(), frame.tallies.end());
    };
  }

  ZoneSettings& zone() { return settings.zones[0]; }
  LineSettings& line() { return settings.lines[0]; }

  std::vector<double> times(EventType type) const {
    std::vector<double> found;
    for (const Event& event : of(type)) found.push_back(Seconds(event.offset).count());
    return found;
  }

  std::int64_t tallied(Counted::Kind kind) const { return std::ranges::count(tallies, kind, &Counted::kind); }

  void disconnect_until(double seconds) {
    keep(scene.interrupt("unplugged"));
    frame.frame = std::lround(seconds * fps);
    circumstances.first_of_model = true;
  }

  // Starts and ends take turns, and each end names its start's zone and track.
  void expect_pairs(EventType start, EventType end) const {
    std::set<std::pair<std::string, std::int64_t>> open;
    for (const Event& event : events) {
      const std::pair key(event.place, event.track.id);
      const auto same_zone = [&](const auto& each) { return each.first == event.place; };
      EXPECT_FALSE(event.type == start && start == zone_occupied && std::ranges::any_of(open, same_zone));
      EXPECT_TRUE(event.type != start || open.insert(key).second);
      EXPECT_TRUE(event.type != end || open.erase(key) == 1);
    }
    EXPECT_THAT(open, IsEmpty());
  }

  std::vector<Counted> tallies;
};
INSTANTIATE_TEST_SUITE_P(FramesASecond, AlarmRules, ::testing::Values(5.0, 25.0));

TEST_P(AlarmRules, AZoneIsOccupiedOnceHoweverManyComeAndGo) {
  play_until(60, passers({0, 5, 14, 40}));
  EXPECT_THAT(times(zone_occupied), ElementsAre(about(2.9), about(42.9)));
  EXPECT_THAT(times(zone_cleared), ElementsAre(about(29.5), about(55.5)));
  EXPECT_NEAR(of(zone_cleared).at(0).duration.count(), 17, 0.5);
  EXPECT_THAT(of(zone_entered), IsEmpty());
  EXPECT_EQ(tallied(Counted::Kind::visit), 4);
  expect_pairs(zone_occupied, zone_cleared);
}

TEST_P(AlarmRules, AZoneReportsVisitsUnlessItIsToldOtherwise) {
  settings.zones = {{"usual", middle_third},
                    {.id = "both", .polygon = middle_third, .report = ZoneReport::both}};
  settings.zones[1].cooldown = 60s;
  play_until(20, crossing);
  EXPECT_THAT(of(zone_entered), SizeIs(2));
  ASSERT_THAT(of(zone_occupied), SizeIs(1));
  EXPECT_EQ(of(zone_occupied)[0].place, "both");
}

TEST_P(AlarmRules, WithoutAWaitItIsStillNotClearWhileSomeoneIsHidden) {
  zone().clear = 0s;
  play_until(8, hidden(5, 6, loitering));
  EXPECT_THAT(of(zone_occupied), SizeIs(1));
  EXPECT_THAT(of(zone_cleared), IsEmpty());
}

TEST_P(AlarmRules, AStayOutlastsItsTrack) {
  zone().min_duration = 15s;
  zone().report = ZoneReport::both;
  play_until(24, hidden(8, 12, loitering));
  EXPECT_THAT(ids, ElementsAre(1, 2));
  EXPECT_THAT(times(zone_occupied), ElementsAre(about(17.5)));
  EXPECT_THAT(of(zone_entered), IsEmpty());
}

TEST_P(AlarmRules, AStayIsNotCarriedOnAfterLong) {
  zone().min_duration = 15s;
  play_until(32, hidden(8, 20, loitering));
  EXPECT_THAT(of(zone_occupied), IsEmpty());
}

TEST_P(AlarmRules, AStayIsNotCarriedOnFromFarAway) {
  zone().min_duration = 15s;
  zone().polygon = {{0.35, 0}, {1, 0}, {1, 1}, {0.35, 1}};
  const Script far = [](double t) { return t < 11 ? Boxes{} : Boxes{walker(900 + 40 * std::sin(t))}; };
  play_until(24, both(hidden(8, 99, loitering), far));
  EXPECT_THAT(ids, ElementsAre(1, 2));
  EXPECT_THAT(of(zone_occupied), IsEmpty());
}

TEST_P(AlarmRules, AStreamOfPassersByIsNoStay) {
  zone().min_duration = 5s;
  int empty_frames = 0;
  after_frame = [&](double t) { empty_frames += t > 3 && t < 15 && frame.tracks.empty() ? 1 : 0; };
  play_until(20, passers({0, 2, 4, 6, 8, 10}));
  EXPECT_EQ(empty_frames, 0);
  EXPECT_THAT(ids, SizeIs(6));
  EXPECT_THAT(of(zone_occupied), IsEmpty());
}

TEST_P(AlarmRules, ANewBackgroundOrABriefOutageGivesNoSecondAlarm) {
  play_until(6, loitering);
  circumstances.first_of_model = true;
  play_until(10, loitering);
  disconnect_until(30);
  EXPECT_TRUE(scene.waits());
  keep(scene.wait(frame.time + 20s));
  play_until(40, hidden(0, 36, loitering));
  EXPECT_FALSE(scene.waits());
  EXPECT_THAT(ids, SizeIs(3));
  EXPECT_THAT(of(zone_occupied), SizeIs(1));
  EXPECT_THAT(of(zone_cleared), IsEmpty());
  play_until(60, hidden(40, 99, loitering));
  EXPECT_THAT(times(zone_cleared), ElementsAre(about(50)));
  expect_pairs(zone_occupied, zone_cleared);
}

TEST_P(AlarmRules, TimeThatWasNotWatchedIsNoStay) {
  zone().min_duration = 10s;
  play_until(6, loitering);
  disconnect_until(26);
  play_until(40, loitering);
  EXPECT_THAT(times(zone_occupied), ElementsAre(about(32.5)));
}

TEST_P(AlarmRules, ALongOutageClearsTheZoneAndSaysWhy) {
  play_until(6, loitering);
  disconnect_until(60);
  keep(scene.wait(frame.time + 31s));
  EXPECT_THAT(reasons(zone_cleared), ElementsAre("unplugged"));
  EXPECT_FALSE(scene.waits());
  play_until(65, loitering);
  EXPECT_THAT(of(zone_occupied), SizeIs(2));
  keep(scene.suspend("paused"));
  EXPECT_THAT(reasons(zone_cleared), ElementsAre("unplugged", "paused"));
}

TEST_P(AlarmRules, ACooldownPassesOverWholeStaysAndReportsWhoIsStillThere) {
  zone().report = ZoneReport::both;
  zone().clear = 1s;
  zone().cooldown = 30s;
  play_until(40, both(passers({0, 10}), [](double t) { return t < 20 ? Boxes{} : loitering(t - 20); }));
  keep(scene.close("over"));
  EXPECT_THAT(times(zone_occupied), ElementsAre(about(2.9), about(32.9)));
  EXPECT_THAT(times(zone_entered), ElementsAre(about(2.9), about(32.9)));
  EXPECT_NEAR(of(zone_occupied).at(1).duration.count(), 10.4, 0.5);
  EXPECT_EQ(tallied(Counted::Kind::visit), 3);
  expect_pairs(zone_occupied, zone_cleared);
  expect_pairs(zone_entered, zone_left);
}

TEST_P(AlarmRules, WhoHasJustLeftIsNotReportedWhenACooldownEnds) {
  zone().report = ZoneReport::both;
  zone().clear = 0s;
  zone().gap = 2s;
  zone().cooldown = 13.5s;
  play_until(30, passers({0, 10}));
  EXPECT_THAT(of(zone_occupied), SizeIs(1));
  EXPECT_THAT(of(zone_entered), SizeIs(1));
}

TEST_P(AlarmRules, ArmingReportsWhoIsThereWhateverTheCooldownButNotWhoHasLeft) {
  zone().cooldown = 600s;
  play_until(4, crossing);
  circumstances.armed = {false};
  play_until(7, crossing);
  circumstances.armed = {true};
  play_until(12, crossing);
  EXPECT_THAT(of(zone_occupied), SizeIs(1));
  const Script later = [](double t) { return loitering(t - 12); };
  circumstances.armed.contrary_zones.set(0);
  play_until(20, later);
  circumstances.armed = {true};
  play_until(21, later);
  circumstances.armed.contrary_zones.set(0);
  play_until(22, later);
  EXPECT_THAT(times(zone_occupied), ElementsAre(about(2.9), about(20)));
  EXPECT_THAT(reasons(zone_cleared), ElementsAre("the camera was disarmed", "the zone was disarmed"));
}

TEST_P(AlarmRules, AZoneMayAlarmWhileItsCameraAndLineOnlyCount) {
  circumstances.armed = {.camera = false, .contrary_zones = 1};
  play_until(20, crossing);
  EXPECT_THAT(events, SizeIs(2));
  EXPECT_THAT(of(zone_occupied), SizeIs(1));
  EXPECT_EQ(tallied(Counted::Kind::forward), 1);
}

TEST_P(AlarmRules, ALinesCooldownAndCountsOutlastAnEditAndARename) {
  line().cooldown = 25s;
  const Script three = passers({0, 10, 20, 30});
  play_until(9, three);
  line().start.x = line().end.x = 0.51;
  play_until(19, three);
  line().id = "door";
  EXPECT_EQ(scene.status(settings).crossings.at("door").forward, 2);
  play_until(40, three);
  EXPECT_THAT(times(line_crossed), ElementsAre(about(4.1), about(34.2)));
  EXPECT_EQ(of(line_crossed).at(1).crossings.forward, 4);
  EXPECT_EQ(tallied(Counted::Kind::forward), 2);
  line() = {"another", {0.2, 0}, {0.2, 1}};
  EXPECT_EQ(scene.status(settings).crossings.at("another").forward, 0);
}

TEST_P(AlarmRules, AZoneThatIsEditedStaysOccupiedAndOneThatIsRenamedKeepsItsCooldown) {
  zone().cooldown = 20s;
  play_until(6, loitering);
  zone().polygon[1].x = 0.7;
  play_until(10, loitering);
  EXPECT_THAT(of(zone_cleared), IsEmpty());
  zone().id = "court";
  play_until(25, loitering);
  EXPECT_THAT(times(zone_occupied), ElementsAre(about(2.9), about(22.9)));
  EXPECT_EQ(of(zone_occupied).at(1).place, "court");
  EXPECT_EQ(tallied(Counted::Kind::visit), 1);
  EXPECT_THAT(frame.occupants, ElementsAre(Occupants{1, 0, 0, 0}));
  zone().report = ZoneReport::visits;
  play_until(26, loitering);
  EXPECT_THAT(reasons(zone_cleared), ElementsAre("the zone was renamed", "the zone no longer reports this"));
  expect_pairs(zone_occupied, zone_cleared);
}

TEST_P(AlarmRules, WhateverHappensStartsHaveEndsAndEachCrossingIsAnEventOrATally) {
  std::mt19937 random(2);
  const auto below = [&](int limit) { return static_cast<int>(random() % limit); };
  for (int round = 1; round <= 200; ++round) {
    Boxes starts(below(6));
    for (Box& box : starts) box = {300 + below(300), below(400), 10 + below(40), 30 + below(60)};
    const double speed = below(2) > 0 ? 100 : -100;
    circumstances = {.first_of_model = below(10) == 0, .armed = {below(4) > 0, below(4) / 3U, below(4) / 3U}};
    zone().id = line().id = below(8) > 0 ? "gate" : "other";
    zone().report = static_cast<ZoneReport>(below(3));
    zone().clear = Seconds(below(3));
    zone().cooldown = line().cooldown = Seconds(below(2) * below(6));
    line().direction = static_cast<Direction>(below(3));
    play_until(2 * round, [&](double t) {
      Boxes boxes = starts;
      for (Box& box : boxes) box.x += static_cast<int>(speed * std::fmod(t, 2));
      return boxes;
    });
    if (below(10) == 0) keep(scene.interrupt("unplugged"));
  }
  keep(scene.close("over"));
  scene.hand_over(tallies);
  expect_pairs(zone_occupied, zone_cleared);
  expect_pairs(zone_entered, zone_left);
  const Crossings all = scene.status(settings).crossings.at(line().id);
  const auto raised = [&](Direction way) {
    return std::ranges::count(of(line_crossed), way, &Event::direction);
  };
  EXPECT_EQ(raised(Direction::forward) + tallied(Counted::Kind::forward), all.forward);
  EXPECT_EQ(raised(Direction::backward) + tallied(Counted::Kind::backward), all.backward);
  EXPECT_GT(
      std::min({raised(Direction::forward), raised(Direction::backward), tallied(Counted::Kind::forward),
                tallied(Counted::Kind::backward), std::ssize(of(zone_occupied))}),
      10);
}

TEST(Redrawing, AnIdGoesBeforeAnOutlineAndNoShapeHasTwoSuccessors) {
  const auto at = [](const char* id, double x) { return LineSettings{id, {x, 0}, {x, 1}}; };
  const std::vector before{at("a", 0.1), at("b", 0.2), at("c", 0.2), at("d", 0.3)};
  const std::vector after{at("copy", 0.1), at("a", 0.5), at("x", 0.2),
                          at("y", 0.2),    at("z", 0.2), at("e", 0.4)};
  std::vector<std::optional<std::size_t>> found(after.size());
  for (std::size_t i = 0; i < after.size(); ++i) found[i] = predecessor(before, after, i);
  EXPECT_THAT(found, ElementsAre(std::nullopt, 0U, 1U, 2U, std::nullopt, std::nullopt));
}

}  // namespace
}  // namespace ocelli

#include "pipeline/engine/load_shedder.h"

#include <gtest/gtest.h>

#include <random>

#include "tests/pipeline/engine/pretend_plant.h"

namespace ocelli {
namespace {

using Plant = testing::PretendPlant;
using Stream = Plant::Stream;

// A seeded mix of cameras on a device that is too small for them: in decoding for even seeds, else in
// analysis.
struct OverloadTest : ::testing::TestWithParam<int> {
  OverloadTest() {
    std::mt19937 random(GetParam());
    const auto between = [&](double low, double high) {
      return low + (high - low) * static_cast<double>(random() % 1000) / 1000;
    };
    for (auto count = 12 + random() % 12; count > 0; --count) {
      const auto priority = static_cast<int>(random() % 3);
      const double pixels = between(0.5e6, 2e6);
      Stream& stream = plant.add(priority, DecodeRoute::hardware, pixels, between(12, 30));
      stream.decode_cost *= between(0.7, 1.4);
      stream.analysis_cost *= between(0.7, 1.4);
    }
    capacity() = plant.demand(cost()) / between(1.1, 2.5);
  }

  static bool decoding() { return GetParam() % 2 == 0; }
  static double Stream::* cost() { return decoding() ? &Stream::decode_cost : &Stream::analysis_cost; }
  double& capacity() { return decoding() ? plant.hardware_capacity : plant.analysis_capacity; }
  static double rate(const Stream& stream) {
    return stream.budget.keyframes_only ? 1 : stream.load.fps * stream.budget.share;
  }
  double utilisation() {
    double sum = 0;
    for (const Stream& stream : plant.streams) sum += stream.*cost() * rate(stream);
    return sum / capacity();
  }

  Plant plant;
};

TEST_P(OverloadTest, ShedsWhatRelievesTheResourceWithinSeconds) {
  plant.run(9);
  EXPECT_LE(utilisation(), 1.03);
  EXPECT_GE(utilisation(), 0.6);
  for (const Stream& stream : plant.streams) {
    if (!stream.shed()) continue;
    EXPECT_EQ(stream.budget.cause, decoding() ? Resource::decoder_throughput : Resource::gpu_time);
    EXPECT_EQ(stream.budget.keyframes_only, decoding());
  }
}

TEST_P(OverloadTest, APriorityIsShedOnlyWhenLowerOnesHaveNothingLeft) {
  for (int step = 0; step < 400; ++step) {
    plant.step();
    int highest = -1;
    for (const Stream& stream : plant.streams)
      highest = std::max(highest, stream.shed() ? stream.load.priority : -1);
    for (const Stream& stream : plant.streams) {
      ASSERT_TRUE(stream.load.priority >= highest || rate(stream) < 1.001) << "at step " << step;
    }
  }
}

TEST_P(OverloadTest, EqualsLoseAlike) {
  for (Stream& stream : plant.streams) stream.load.priority = 0;
  std::vector<double> kept(plant.streams.size());
  constexpr int steps = 1800;
  for (int step = 0; step < steps; ++step) {
    plant.step();
    for (std::size_t i = 0; i < kept.size(); ++i)
      kept[i] += rate(plant.streams[i]) / plant.streams[i].load.fps / steps;
  }
  EXPECT_LT(std::ranges::max(kept) - std::ranges::min(kept), decoding() ? 0.15 : 0.001);
}

TEST_P(OverloadTest, AtConstantLoadItSeldomOverloadsAgain) {
  plant.run(450);
  int overloads = 0;
  int overloaded_steps = 0;
  double used = 0;
  constexpr int steps = 1200;
  for (int step = 0; step < steps; ++step) {
    const bool before = utilisation() > 1.02;
    plant.step();
    overloaded_steps += utilisation() > 1.02 ? 1 : 0;
    overloads += utilisation() > 1.02 && !before ? 1 : 0;
    used += utilisation() / steps;
  }
  EXPECT_LE(overloads, 5);
  EXPECT_LE(overloaded_steps, steps / 20);
  EXPECT_GE(used, 0.75);
}

TEST_P(OverloadTest, EveryCameraReturnsInStepsOnceThereIsRoom) {
  plant.run(100);
  capacity() *= 10;
  for (int step = 0; step < 600; ++step) {
    const double before = utilisation();
    plant.step();
    ASSERT_LE(utilisation(), 1.75 * before);
  }
  EXPECT_EQ(plant.shed(), 0);
}

INSTANTIATE_TEST_SUITE_P(Seeds, OverloadTest, ::testing::Range(0, 8));

Plant plant_of(int cameras, int priority = 0, DeviceKind kind = DeviceKind::cuda) {
  Plant plant(kind);
  while (cameras-- > 0)
    plant.add(priority, kind == DeviceKind::cuda ? DecodeRoute::hardware : DecodeRoute::software);
  return plant;
}

int most_shed(Plant& plant, int seconds) {
  int most = 0;
  for (; seconds > 0; --seconds) {
    plant.run(1);
    most = std::max(most, plant.shed());
  }
  return most;
}

TEST(LoadShedderTest, ANearlyFullDeviceShedsNothingForABurst) {
  Plant plant = plant_of(20);
  plant.hardware_capacity = plant.analysis_capacity = plant.demand(&Stream::decode_cost) / 0.95;
  EXPECT_EQ(most_shed(plant, 10), 0);
  plant.streams[3].burst = 50;
  EXPECT_EQ(most_shed(plant, 30), 0);
}

// The most that are shed when one camera is added in each step, with half the cores taken meanwhile.
int shed_for_adding(int cameras) {
  Plant plant(DeviceKind::cpu);
  for (int i = 0; i < 100; ++i) plant.add(0, DecodeRoute::software);
  const double whole = 1.2 * plant.demand(&Stream::decode_cost);
  plant.run(5);
  plant.software_capacity = whole / 2;
  for (int i = 0; i < cameras; ++i) {
    plant.add(0, DecodeRoute::software);
    plant.step();
  }
  const int shed = plant.shed();
  plant.software_capacity = whole;
  return std::max(shed, most_shed(plant, 30));
}

TEST(LoadShedderTest, TheCostOfAddingCamerasShedsNobodyUnlessItLasts) {
  EXPECT_EQ(shed_for_adding(7), 0);
  EXPECT_GT(shed_for_adding(11), 0);
}

// The first camera's decoder serves 8 of 12 frames in each interval, all late.
int shed_for_slow_decoder(Seconds decoding, bool opening) {
  LoadShedder shedder({.kind = DeviceKind::cuda, .decode_engines = 2});
  std::vector loads{plant_of(1, 1).streams[0].load, plant_of(2).streams[1].load};
  loads[0].decode = {.offered = 12, .served = 8};
  loads[0].decoding = decoding;
  loads[0].opening = opening;
  loads[1].decode = {.offered = 12, .served = 12, .prompt = 12};
  std::vector<FrameBudget> budgets;
  for (int step = 0; step < 6; ++step) {
    budgets = shedder.decide(Instant(step * LoadShedder::interval), {LoadShedder::interval}, loads);
  }
  return static_cast<int>(std::ranges::count_if(budgets, &FrameBudget::keyframes_only));
}

TEST(LoadShedderTest, ACameraThatIsTooHeavyItselfOrJustOpeningShedsNobody) {
  EXPECT_GT(shed_for_slow_decoder(Seconds(0.1), false), 0);
  EXPECT_EQ(shed_for_slow_decoder(Seconds(0.49), false), 0);
  EXPECT_EQ(shed_for_slow_decoder(Seconds(0.1), true), 0);
}

// Ten cameras' frames are all late for 20 s, in every `period`th interval of which no decoder is opened.
int shed_while_opening(int period, int dropped, DecodeRoute route = DecodeRoute::hardware,
                       bool rush = false) {
  LoadShedder shedder({.kind = DeviceKind::cuda, .decode_engines = 2});
  Plant plant;
  std::vector<CameraLoad> loads;
  for (int i = 0; i < 10; ++i) {
    loads.push_back(plant.add(0, route).load);
    loads.back().decode = {.offered = 12, .served = 11, .dropped = dropped};
  }
  std::vector<FrameBudget> budgets;
  for (int step = 1; step <= 40; ++step) {
    const DeviceLoad device{.interval = LoadShedder::interval, .opening = step % period != 0, .rush = rush};
    budgets = shedder.decide(Instant(step * LoadShedder::interval), device, loads);
  }
  return static_cast<int>(std::ranges::count_if(budgets, &FrameBudget::keyframes_only));
}

TEST(LoadShedderTest, DecodersThatAreHeldUpByOthersOpeningAreShortOnlyIfFramesAreLost) {
  constexpr int never = 1000;
  EXPECT_EQ(shed_while_opening(never, 0), 0);
  EXPECT_GT(shed_while_opening(never, 1), 0);
  EXPECT_GT(shed_while_opening(never, 0, DecodeRoute::software), 0);
  // Cameras that keep reconnecting do not hide an overload.
  EXPECT_GT(shed_while_opening(4, 0), 0);
}

TEST(LoadShedderTest, OnePoorIntervalDoesNotDeepenTheCut) {
  const auto shed_after = [](int last_served) {
    LoadShedder shedder({.kind = DeviceKind::cuda, .decode_engines = 2});
    Plant plant;
    std::vector<CameraLoad> loads;
    loads.reserve(100);
    for (int i = 0; i < 100; ++i) loads.push_back(plant.add(0).load);
    std::vector<FrameBudget> budgets;
    for (int step = 0; const int served : {12, 12, 12, last_served}) {
      for (CameraLoad& load : loads) load.decode = {.offered = 13, .served = served};
      budgets = shedder.decide(Instant(++step * LoadShedder::interval), {LoadShedder::interval}, loads);
    }
    return std::ranges::count_if(budgets, &FrameBudget::keyframes_only);
  };
  EXPECT_GT(shed_after(12), 0);
  EXPECT_EQ(shed_after(7), shed_after(12));
}

TEST(LoadShedderTest, NobodyIsShedForARushOfOpenings) {
  EXPECT_EQ(shed_while_opening(1000, 1, DecodeRoute::hardware, true), 0);
  EXPECT_EQ(shed_while_opening(1000, 1, DecodeRoute::software, true), 0);
}

TEST(LoadShedderTest, NobodyIsShedWhileLooksStillGiveWay) {
  for (const DeviceKind kind : {DeviceKind::cpu, DeviceKind::cuda}) {
    LoadShedder shedder({.kind = kind});
    Plant plant(kind);
    std::vector loads{plant.add(0, DecodeRoute::software).load};
    loads.front().analysis = {.offered = 12, .served = 8, .dropped = 4};
    Instant now;
    const auto sheds = [&](bool looks_give_way) {
      const DeviceLoad device{
          .interval = LoadShedder::interval, .occupied = 1, .busy = 1, .looks_give_way = looks_give_way};
      for (int step = 0; step < 20; ++step) shedder.decide(now += LoadShedder::interval, device, loads);
      return shedder.decide(now += LoadShedder::interval, device, loads).front().cause.has_value();
    };
    EXPECT_FALSE(sheds(true));
    EXPECT_TRUE(sheds(false));
  }
}

TEST(LoadShedderTest, APriorityThatKeepsUpLosesNothingHoweverLittleItLeaves) {
  Plant plant = plant_of(10, 1);
  plant.hardware_capacity = 1.005 * plant.demand(&Stream::decode_cost);
  for (int i = 0; i < 5; ++i) plant.add(0);
  EXPECT_EQ(most_shed(plant, 120), 5);
}

TEST(LoadShedderTest, AfterAStandstillTheTopPriorityIsShedLastAndAllReturnSoon) {
  Plant plant = plant_of(4, 1);
  for (int i = 0; i < 16; ++i) plant.add(0);
  const double ample = 2 * plant.demand(&Stream::analysis_cost);
  plant.analysis_capacity = ample / 100;
  for (int step = 0; step < 100 && plant.streams.back().budget.share > 0.05; ++step) {
    plant.step();
    ASSERT_FALSE(plant.streams.front().shed());
  }
  plant.run(10);
  ASSERT_EQ(plant.shed(), 20);
  plant.analysis_capacity = ample;
  plant.run(22);
  EXPECT_EQ(plant.shed(), 0);
}

TEST(LoadShedderTest, HardwareAndSoftwareDecodingAreJudgedApart) {
  Plant plant = plant_of(4);
  plant.software_capacity = plant.demand(&Stream::decode_cost) / 2;
  for (int i = 0; i < 4; ++i) plant.add(1, DecodeRoute::software);
  plant.run(5);
  ASSERT_GT(plant.shed(), 0);
  for (const Stream& stream : plant.streams) {
    EXPECT_TRUE(!stream.shed() || (!stream.hardware() && stream.budget.cause == Resource::host_cpu));
  }
}

TEST(LoadShedderTest, AFullLinkSlowsOnlyCamerasThatUseIt) {
  Plant plant = plant_of(4);
  for (Stream& stream : plant.streams) stream.analysis_cost = 0;
  for (int i = 0; i < 4; ++i) plant.add(1, DecodeRoute::software);
  plant.link_bound = true;
  plant.analysis_capacity = plant.demand(&Stream::analysis_cost) / 1.5;
  plant.run(5);
  for (const Stream& stream : plant.streams) {
    EXPECT_EQ(stream.budget.cause, stream.hardware() ? std::nullopt : std::optional(Resource::link));
    EXPECT_FALSE(stream.budget.keyframes_only);
  }
}

TEST(LoadShedderTest, OnTheCpuALowPriorityGivesUpDecodingBeforeAHigherOneIsSlowed) {
  Plant plant = plant_of(4, 1, DeviceKind::cpu);
  plant.software_capacity = 1.2 * plant.demand(&Stream::decode_cost);
  for (int i = 0; i < 4; ++i) plant.add(0, DecodeRoute::software);
  EXPECT_EQ(most_shed(plant, 9), 4);
  EXPECT_TRUE(plant.streams.back().budget.keyframes_only);
}

TEST(LoadShedderTest, RemovingCamerasGivesTheirShareToTheShedAtOnce) {
  Plant plant = plant_of(12);
  plant.hardware_capacity = plant.demand(&Stream::decode_cost) / 1.5;
  ASSERT_GT(most_shed(plant, 5), 0);
  plant.streams.resize(6);
  plant.step();
  EXPECT_EQ(plant.shed(), 0);
}

// A camera whose frames are so far apart by their timestamps.
void send(Stream& stream, double fps, Seconds step) {
  stream.load.fps = fps;
  stream.load.received = static_cast<int>(fps * Plant::step_seconds);
  stream.load.stream_time = stream.load.received * step;
}

TEST(LoadShedderFloodTest, ACameraFarFasterThanItsTimestampsIsHeldToKeyframesUntilItCalms) {
  for (const auto& [fps, step] : {std::pair{200, 0.04}, {1000, 0.001}}) {
    Plant plant;
    plant.add(0);
    Stream& fast = plant.add(5);
    send(fast, fps, Seconds(step));
    plant.run(2);
    EXPECT_EQ(plant.shed(), 0) << "it may be a burst";
    plant.run(1);
    EXPECT_TRUE(fast.budget.keyframes_only && fast.budget.flooding);
    EXPECT_EQ(plant.shed(), 1);
    send(fast, 25, Seconds(0.04));
    plant.run(3);
    EXPECT_EQ(plant.shed(), 0);
  }
}

TEST(LoadShedderFloodTest, AFastCameraAndOneWithAWrongClockAreNoFloods) {
  Plant plant;
  send(plant.add(0), 240, Seconds(1.0 / 240));
  send(plant.add(0), 60, Seconds(0.5));
  plant.run(10);
  EXPECT_EQ(plant.shed(), 0);
}

TEST(FrameBudgetTest, CamerasWithManyDisposablePicturesAreSlowedToSaveDecoding) {
  for (const double disposable : {0.1, 0.5}) {
    std::vector<CameraDemand> demands(
        10, {.fps = 25, .wanted_fps = 25, .per_decoded = 1, .disposable_share = disposable});
    fit_budgets(demands, 200, 0, Resource::decoder_throughput);
    EXPECT_LE(total_cost(demands), 200);
    EXPECT_EQ(demands.front().budget.keyframes_only, disposable < 0.5);
    EXPECT_EQ(demands.back().budget.share < 1, disposable == 0.5);
  }
}

}  // namespace
}  // namespace ocelli

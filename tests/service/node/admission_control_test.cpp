#include "service/node/admission_control.h"

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

#include "pipeline/resources/no_room.h"
#include "tests/pipeline/resources/generators.h"

namespace ocelli::testing {
namespace {

using namespace std::chrono_literals;
using ::testing::ElementsAre;
using ::testing::IsEmpty;

constexpr Resource gpu = Resource::gpu_time;
constexpr Resource cpu = Resource::host_cpu;
constexpr Resource engines = Resource::decoder_throughput;
constexpr Resource sessions = Resource::decoder_sessions;
const Instant start;

Amounts amounts(std::initializer_list<std::pair<Resource, double>> values, double otherwise = 0) {
  Amounts all;
  all.values.fill(otherwise);
  for (const auto& [resource, value] : values) all[resource] = value;
  return all;
}

ResourceLimits limits(std::initializer_list<std::pair<Resource, double>> values) {
  return {.total = amounts(values, std::numeric_limits<double>::infinity())};
}

// Of a camera that has one route.
CameraCost cost(std::initializer_list<std::pair<Resource, double>> values) {
  return {.software = amounts(values)};
}

// Keeps the cameras, as CameraManager does.
struct Host {
  Host(int count, const ResourceLimits& given) : devices(count), admission(count, {}) { allow(given); }

  void allow(const ResourceLimits& given) {
    for (int device = 0; device < devices; ++device) admission.set_limits(device, given);
  }
  // A new one, or one that it has with another cost.
  PlacementState camera(const std::string& id, const CameraCost& each, int priority = 0) {
    PlacementState state = cameras.contains(id) ? cameras.at(id) : PlacementState{.id = id};
    state.priority = priority;
    state.arrival = ++arrivals;
    state.forced = false;
    state.costs.assign(devices, each);
    return state;
  }
  // The device that it gets, or -1 if it must wait.
  int add(const PlacementState& given) {
    PlacementState& state = cameras[given.id] = given;
    admission.assign(state, admission.offer(state).placement);
    return state.device().value_or(-1);
  }
  int add(const std::string& id, double gpu_time, int priority = 0) {
    return add(camera(id, cost({{gpu, gpu_time}}), priority));
  }
  void remove(const std::string& id) {
    if (auto gone = cameras.extract(id)) admission.assign(gone.mapped(), std::nullopt);
  }
  // Empty while it waits.
  std::optional<Placement> placement(const std::string& id) const {
    return cameras.contains(id) && cameras.at(id).running ? cameras.at(id).held : std::nullopt;
  }

  // A letter for each camera once they have been rerouted: hardware, shared, the CPU, or - while it waits.
  std::string routes() {
    admission.reroute(all());
    std::string letters;
    for (const auto& [id, state] : cameras) {
      letters += std::string_view("-hsc").at(
          state.running ? static_cast<std::size_t>(state.held.value().reservation.route) : 0);
    }
    return letters;
  }
  std::vector<std::string> advance(Instant now) { return ids_of(admission.advance(all(), now)); }
  std::vector<std::string> evacuate() { return ids_of(admission.evacuate(all())); }
  AdmissionControl::Cameras all() {
    AdmissionControl::Cameras states;
    for (auto& [id, state] : cameras) states.push_back(&state);
    return states;
  }
  static std::vector<std::string> ids_of(const AdmissionControl::Cameras& states) {
    std::vector<std::string> ids;
    for (const PlacementState* state : states) ids.push_back(state->id);
    return ids;
  }

  int devices;
  AdmissionControl admission;
  std::map<std::string, PlacementState> cameras;
  int arrivals = 0;
};

PlacementState pinned(PlacementState camera, int device) {
  for (int other = 0; other < std::ssize(camera.costs); ++other) {
    if (other != device) camera.costs[other].reset();
  }
  return camera;
}

TEST(AdmissionControl, ARefusalNamesTheResourceTheNeedAndTheRemainder) {
  ResourceLimits given = limits({{gpu, 1}, {cpu, 8}});
  given.headroom = 0.25;
  given.fixed[cpu] = 1;
  Host host(1, given);
  host.add(host.camera("a", cost({{cpu, 4}})));
  PlacementState large = host.camera("b", cost({{gpu, 0.875}, {cpu, 2}}));
  const Offer offer = host.admission.offer(large);
  EXPECT_FALSE(offer.placement);
  EXPECT_EQ(to_string(offer.shortfall.value(), "cpu"),
            "no room on cpu: it needs 2 cores of host_cpu, with 1 cores left");
  large.forced = true;
  EXPECT_EQ(host.add(large), 0);
}

TEST(AdmissionControl, OneCameraMoreThanTheGpusMemoryHoldsIsRefused) {
  constexpr double gibibyte = 1 << 30;
  Host host(1, limits({{Resource::gpu_memory, 2.5 * gibibyte}}));
  const auto camera = [&](const char* id) {
    return host.camera(id, cost({{Resource::gpu_memory, gibibyte}}));
  };
  EXPECT_EQ(host.add(camera("a")), 0);
  EXPECT_EQ(host.add(camera("b")), 0);
  const Offer offer = host.admission.offer(camera("c"));
  EXPECT_FALSE(offer.placement);
  EXPECT_THAT(to_string(offer.shortfall.value(), "cuda:0"), ::testing::HasSubstr("gpu_memory"));
}

TEST(AdmissionControl, PlacesByHeadroomUnlessPinned) {
  Host host(2, limits({{gpu, 1}}));
  host.admission.set_limits(1, limits({{gpu, 3}}));
  for (int i = 0; i < 16; ++i) host.add(std::to_string(i), 0.125);
  EXPECT_EQ(host.admission.reserved(0)[gpu], 0.5);
  EXPECT_EQ(host.admission.reserved(1)[gpu], 1.5);
  EXPECT_EQ(host.add(pinned(host.camera("a", cost({{gpu, 0.5}})), 0)), 0);
  EXPECT_EQ(host.add(pinned(host.camera("b", cost({{gpu, 0.5}})), 0)), -1);
}

TEST(AdmissionControl, CountsTheHostOnce) {
  Host host(2, limits({{gpu, 1}, {cpu, 2}}));
  EXPECT_EQ(host.add("a", 1), 0);
  EXPECT_EQ(host.add("b", 1), 1);
  EXPECT_EQ(host.add("c", 1), -1);
  EXPECT_GE(host.add(host.camera("d", cost({{cpu, 2}}))), 0);
  EXPECT_EQ(host.add(host.camera("e", cost({{cpu, 0.5}}))), -1);
}

TEST(AdmissionControl, APromiseKeepsTheRoomThatAChangeAddsAndNoMore) {
  Host host(1, limits({{gpu, 1}}));
  host.add("a", 0.25);
  const PlacementState larger = host.camera("a", cost({{gpu, 0.75}}));
  host.admission.promise(larger, host.admission.offer(larger).placement.value());
  const auto fits = [&](double gpu_time) {
    return host.admission.offer(host.camera("b", cost({{gpu, gpu_time}}))).placement.has_value();
  };
  EXPECT_TRUE(fits(0.25));
  EXPECT_FALSE(fits(0.5));
  host.admission.withdraw();
  EXPECT_TRUE(fits(0.75));
}

TEST(AdmissionControl, SpreadsCamerasOfUnknownCost) {
  Host host(2, limits({{gpu, 1}}));
  host.add("known", 0.5);
  std::vector<int> devices;
  for (const char* id : {"a", "b", "c", "d"}) {
    PlacementState unknown = host.camera(id, {});
    unknown.known = false;
    devices.push_back(host.add(unknown));
  }
  EXPECT_THAT(devices, ElementsAre(1, 0, 1, 0));
}

TEST(AdmissionControl, SharesDecodersFromTheWatermarkAndThenSpillsWhileTheHostAllows) {
  ResourceLimits given = limits({{engines, 5}, {sessions, 4}, {cpu, 2}});
  given.watermark = 2;
  Host host(1, given);
  const CameraCost each{.hardware = amounts({{engines, 1}, {sessions, 1}}),
                        .shared = amounts({{engines, 1}, {sessions, 0.125}}),
                        .software = amounts({{cpu, 1}})};
  std::vector<DecodeRoute> routes;
  for (std::string id = "a"; host.add(host.camera(id, each)) == 0; ++id[0]) {
    routes.push_back(host.placement(id).value().reservation.route);
  }
  using enum DecodeRoute;
  EXPECT_THAT(routes, ElementsAre(hardware, hardware, shared, shared, shared, software, software));
}

CameraCost decoded(double throughput, double cores) {
  return {.hardware = amounts({{engines, throughput}, {sessions, 1}}),
          .shared = amounts({{engines, throughput}, {sessions, 0.25}}),
          .software = amounts({{cpu, cores}})};
}

TEST(AdmissionControl, CamerasThatAreRefusedADecoderAfterAllSpillWhileTheHostAllows) {
  Host host(1, limits({{cpu, 1}}));
  for (const char* id : {"a", "b", "c"}) ASSERT_EQ(host.add(host.camera(id, decoded(0, 1))), 0);
  host.allow(limits({{sessions, 1}, {cpu, 1}}));
  host.admission.assign(host.cameras.at("b"), host.admission.after_refusal(host.cameras.at("b")).placement);
  EXPECT_TRUE(host.placement("b").value().reservation.spilled);
  const Offer last = host.admission.after_refusal(host.cameras.at("c"));
  EXPECT_FALSE(last.placement);
  EXPECT_EQ(last.shortfall.value().resource, cpu);
}

TEST(AdmissionControl, WhereTheDriversLimitTurnsOutLowerCamerasShareAndNoneIsLost) {
  ResourceLimits given = limits({{engines, 1}, {sessions, 100}, {cpu, 0}});
  given.watermark = 50;
  Host host(1, given);
  for (const char* id : {"a", "b", "c", "d"}) ASSERT_EQ(host.add(host.camera(id, decoded(0.001, 1))), 0);
  EXPECT_EQ(host.routes(), "hhhh");
  given.total[sessions] = 2;
  host.allow(given);
  for (PlacementState* const camera : host.all()) host.admission.reprice(*camera);
  EXPECT_TRUE(host.admission.after_refusal(host.cameras.at("d")).placement);
  EXPECT_EQ(host.routes(), "ssss");
}

TEST(AdmissionControl, CamerasOfALargeSiteShareFromTheFirstThatOpens) {
  ResourceLimits given = limits({{engines, 0.2}, {sessions, 100}});
  given.watermark = 2;
  Host host(1, given);
  for (const char* id : {"a", "b"}) host.add(host.camera(id, decoded(0.001, 1)));
  host.admission.choose_decoder(host.cameras.at("b"));
  host.add(host.camera("c", decoded(0.001, 1)));
  host.admission.choose_decoder(host.cameras.at("a"));
  EXPECT_EQ(host.routes(), "shs");
}

TEST(AdmissionControl, CamerasThatAreCheapInSoftwareMakeWayForADearOneAndComeBackWhenItGoes) {
  Host host(1, limits({{engines, 4.5}, {cpu, 2}}));
  for (const char* id : {"a", "b", "c", "d"}) host.add(host.camera(id, decoded(1, 1), id[0] == 'd' ? 1 : 0));
  EXPECT_EQ(host.add(host.camera("e", decoded(2, 5))), 0);
  EXPECT_EQ(host.add(host.camera("f", decoded(1, 1))), -1);
  EXPECT_EQ(host.routes(), "hcchh-");
  host.remove("f");
  host.remove("e");
  EXPECT_EQ(host.routes(), "hhhh");
}

TEST(AdmissionControl, ASmallStreamGivesTheLastDecoderToALargeOne) {
  Host host(1, limits({{engines, 1}, {sessions, 1}, {cpu, 1}}));
  host.add(host.camera("a", decoded(0.01, 0.1)));
  host.add(host.camera("b", decoded(0.1, 1)));
  EXPECT_EQ(host.routes(), "ch");
}

TEST(AdmissionControl, CamerasThatTurnOutDearerSpillAndThenTheNewestOnProbationWait) {
  Host host(1, limits({{engines, 6}, {cpu, 2}}));
  for (const char* id : {"a", "b", "c", "d", "e", "f"}) host.add(host.camera(id, decoded(1, 1)));
  host.cameras.at("f").probation.reset();
  const auto parked_at = [&](const CameraCost& cost) {
    for (PlacementState* const camera : host.all()) {
      camera->costs = {cost};
      host.admission.reprice(*camera);
    }
    return host.admission.readmit_outgrown(host.all()).size();
  };
  EXPECT_EQ(parked_at(decoded(1.2, 1)), 0U);
  EXPECT_EQ(host.routes(), "hhhhhc");
  EXPECT_EQ(parked_at(decoded(2, 2)), 2U);
  EXPECT_EQ(host.routes(), "hhh--c");
}

TEST(AdmissionControl, WhereAllCamerasTurnOutDearerTheNewestWaitButOneThatGrewFarMoreGoesFirst) {
  Host host(1, limits({{gpu, 10}}));
  for (std::string id = "a"; id <= "j"; ++id[0]) host.add(id, 1);
  for (std::string id = "a"; id <= "f"; ++id[0]) host.cameras.at(id).probation.reset();
  for (PlacementState* const camera : host.all()) {
    camera->costs = {cost({{gpu, camera->id == "g" ? 2 : 1.25}})};
    host.admission.reprice(*camera);
  }
  host.admission.readmit_outgrown(host.all());
  EXPECT_EQ(host.routes(), "cccccc-cc-");
}

TEST(AdmissionControl, ALackOfCoresParksACameraInSoftwareAndNotDozensInHardware) {
  const auto parked = [](int priority_in_software) {
    Host host(1, limits({{engines, 20}, {cpu, 2.25}}));
    const auto costs = [](double software) {
      return CameraCost{.hardware = amounts({{engines, 1}, {cpu, 0.01}}),
                        .software = amounts({{cpu, software}})};
    };
    for (int i = 0; i < 22; ++i) host.add(host.camera(std::to_string(i), costs(1)));
    for (PlacementState* const camera : host.all()) {
      const bool spilled = camera->held.value().reservation.spilled;
      camera->priority = spilled ? priority_in_software : 0;
      camera->arrival = spilled ? 0 : camera->arrival;
      camera->costs = {costs(1.2)};
      host.admission.reprice(*camera);
    }
    return host.admission.readmit_outgrown(host.all()).size();
  };
  EXPECT_EQ(parked(0), 1U);
  EXPECT_EQ(parked(1), 1U);
}

TEST(AdmissionControl, AForcedCameraParksNoneOnProbation) {
  Host host(1, limits({{gpu, 1}}));
  host.add("a", 1);
  PlacementState forced = host.camera("b", cost({{gpu, 1}}));
  forced.forced = true;
  host.add(forced);
  EXPECT_THAT(host.admission.readmit_outgrown(host.all()), IsEmpty());
}

TEST(AdmissionControl, CamerasWhoseDecodersWillBeMissedGiveThemUpAsSoonAsTheSiteIsLarge) {
  const auto routes_of = [](double throughput, int cameras) {
    ResourceLimits given = limits({{engines, 1}, {sessions, 10}});
    given.watermark = 3;
    Host host(1, given);
    for (int i = 0; i < cameras; ++i) host.add(host.camera(std::to_string(i), decoded(throughput, 1)));
    return host.routes();
  };
  EXPECT_EQ(routes_of(0.01, 3), "hhh");
  EXPECT_EQ(routes_of(0.01, 4), "ssss");
  EXPECT_EQ(routes_of(0.05, 4), "hhhs");
}

TEST(AdmissionControl, ALimitThatFallsParksNoCameraOnProbation) {
  Host host(1, limits({{gpu, 1}}));
  for (const char* id : {"a", "b"}) host.add(id, 0.5);
  host.allow(limits({{gpu, 0.5}}));
  host.cameras.at("b").costs = {cost({{gpu, 0.505}})};
  host.admission.reprice(host.cameras.at("b"));
  EXPECT_THAT(host.admission.readmit_outgrown(host.all()), IsEmpty());
}

TEST(AdmissionControl, AStreamThatHasRunIsCountedButNeverRefusedForTheNetwork) {
  AdmissionControl admission(1, {});
  ResourceLimits limits{.total = Amounts::all(100)};
  limits.total[Resource::network] = 10e6;
  admission.set_limits(0, limits);
  Amounts each;
  each[Resource::network] = 6e6;
  std::vector<PlacementState> cameras(3, {.costs = {CameraCost{.software = each}}});
  cameras[1].proven_bits = 6e6;
  for (PlacementState& camera : cameras) admission.assign(camera, admission.offer(camera).placement);
  EXPECT_TRUE(cameras[0].running && cameras[1].running);
  EXPECT_EQ(admission.reserved(0)[Resource::network], 12e6);
  EXPECT_EQ(admission.offer(cameras[2]).shortfall.value().resource, Resource::network);
  EXPECT_TRUE(admission.readmit_outgrown({&cameras.at(0), &cameras.at(1)}).empty());
}

TEST(AdmissionControl, ARunningCameraKeepsItsShareAndMayShrinkButNotGrowOnAFullDevice) {
  Host host(1, limits({{gpu, 1}}));
  host.add("a", 0.5);
  host.add("b", 0.5);
  host.allow(limits({{gpu, 0.25}}));
  host.advance(start + 1h);
  EXPECT_TRUE(host.placement("b"));
  EXPECT_EQ(host.add("a", 0.5), 0);
  EXPECT_EQ(host.add("a", 0.375), 0);
  EXPECT_FALSE(host.admission.offer(host.camera("a", cost({{gpu, 0.5}}))).placement);
}

TEST(AdmissionControl, ACameraStaysWhereItFitsAndMovesWhenItOutgrowsItsDevice) {
  Host host(2, limits({{gpu, 1}}));
  host.add(pinned(host.camera("a", cost({{gpu, 0.5}})), 0));
  host.add(pinned(host.camera("b", cost({{gpu, 0.25}})), 0));
  EXPECT_EQ(host.add("b", 0.5), 0);
  EXPECT_EQ(host.add("b", 0.75), 1);
  EXPECT_EQ(host.admission.reserved(0)[gpu], 0.5);
}

TEST(AdmissionControl, WaitingCamerasStartByPriorityOnceRoomHasLasted) {
  Host host(1, limits({{gpu, 1}}));
  host.add("running", 1);
  host.add("low", 0.5, -1);
  host.add("usual", 0.5);
  host.add("usual, later", 0.5);
  host.add("high", 0.5, 1);
  // A limit that wavers starts nobody.
  for (int second = 0; second < 20; ++second) {
    host.allow(limits({{gpu, second % 3 == 1 ? 1.0 : 1.5}}));
    EXPECT_THAT(host.advance(start + second * 1s), IsEmpty());
  }
  host.remove("running");
  EXPECT_THAT(host.advance(start + 20s), IsEmpty());
  EXPECT_FALSE(host.admission.offer(host.camera("newcomer", cost({{gpu, 0.5}}))).placement);
  EXPECT_THAT(host.advance(start + 23s), ElementsAre("high", "usual"));
}

TEST(AdmissionControl, DrainingMovesCamerasByPriorityAsRoomAppears) {
  Host host(2, limits({{gpu, 1}}));
  host.admission.set_draining(1, true);
  host.add("low", 0.375, -1);
  host.add("high", 0.375, 1);
  host.add(pinned(host.camera("pinned", cost({{gpu, 0.125}})), 0));
  EXPECT_FALSE(host.admission.offer(pinned(host.camera("refused", {}), 1)).placement);
  host.admission.set_draining(1, false);
  EXPECT_EQ(host.add("other", 0.5), 1);

  host.admission.set_draining(0, true);
  EXPECT_THAT(host.evacuate(), ElementsAre("high"));
  host.remove("other");
  EXPECT_THAT(host.evacuate(), ElementsAre("low"));
  EXPECT_EQ(host.placement("pinned").value().device, 0);
}

int any_below(int end) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(0, end));
}

// With whole bytes and bits, as pools count them.
Amounts any_cost() {
  Amounts demand = any_demand();
  for (const Resource resource : all_resources) {
    if (unit_of(resource).starts_with("bytes") || resource == Resource::network)
      demand[resource] = std::floor(demand[resource]);
  }
  return demand;
}

// One step of any kind, on one of a dozen cameras.
void take_any_step(Host& host, Instant& now, bool may_force) {
  const auto id = std::to_string(any_below(12));
  const int kind = any_below(8);
  if (kind == 0) return host.remove(id);
  if (kind == 1) {
    host.admission.set_draining(any_below(host.devices), any_below(2) == 0);
    host.evacuate();
  } else if (kind == 2) {
    host.advance(now += any_below(5) * 1s);
  } else {
    PlacementState camera = host.camera(id, {.hardware = any_cost()}, any_below(3));
    if (kind == 3) camera.costs.assign(host.devices, decoded(2, 2));
    if (kind == 4) camera = pinned(camera, any_below(host.devices));
    camera.forced = may_force && kind == 5;
    host.add(camera);
  }
}

RC_GTEST_PROP(AdmissionControl, IsNeverOverdrawnUnlessForced, ()) {
  const ResourceLimits given{any_amounts(5, 15), any_amounts(0, 2), any_between(0, 0.3)};
  Host host(3, given);
  Instant now;
  for (int step = 0; step < 30; ++step) {
    take_any_step(host, now, false);
    host.admission.reroute(host.all());
    for (int each = 0; each < host.devices; ++each) {
      Amounts used = given.fixed;
      for (int id = 0; id < 12; ++id) {
        const auto placement = host.placement(std::to_string(id));
        for (const Resource resource : all_resources) {
          if (placement && (of_host(resource) || placement->device == each)) {
            used[resource] += placement->reservation.amounts[resource];
          }
        }
      }
      const auto within = [&](Resource resource) {
        return used[resource] <= given.total[resource] * (1 - given.headroom) + 1e-6;
      };
      RC_ASSERT(std::ranges::all_of(all_resources, within));
    }
  }
}

RC_GTEST_PROP(AdmissionControl, RemovalReturnsExactlyWhatWasTaken, ()) {
  Host host(2, {.total = any_amounts(5, 15)});
  Instant now;
  for (int step = 0; step < 30; ++step) take_any_step(host, now, true);
  const Amounts before = host.admission.reserved(0);
  PlacementState visitor = host.camera("visitor", {.hardware = any_cost()});
  visitor.forced = true;
  host.admission.set_draining(0, false);
  host.add(visitor);
  RC_ASSERT(host.admission.reserved(0)[cpu] > before[cpu]);
  host.remove("visitor");
  RC_ASSERT(host.admission.reserved(0).values == before.values);
  for (int id = 0; id < 12; ++id) host.remove(std::to_string(id));
  for (const int device : {0, 1}) RC_ASSERT(host.admission.reserved(device).values == Amounts{}.values);
}

RC_GTEST_PROP(AdmissionControl, AdmitsAsManyAsTheCapacityFigureSays, ()) {
  const ResourceLimits given{
      amounts({{gpu, any_between(1, 9)}, {cpu, any_between(1, 9)}}, 1000), {}, any_between(0, 0.5)};
  const CameraCost each = cost({{gpu, any_between(0.1, 2)}, {cpu, any_between(0.1, 2)}});
  Host host(1, given);
  int admitted = 0;
  while (host.add(host.camera(std::to_string(admitted), each)) == 0) ++admitted;
  RC_ASSERT(admitted == ResourcePool(given).room_for(each).cameras);
}

RC_GTEST_PROP(AdmissionControl, OnASmallerDeviceNoCameraStartsWhileAnEqualOneOfHigherPriorityWaits, ()) {
  Host host(1, limits({{gpu, 0}}));
  std::vector<int> priorities(20);
  for (std::size_t id = 0; id < priorities.size(); ++id) {
    host.add(std::to_string(id), 1, priorities[id] = any_below(5));
  }
  const int room = any_below(20);
  host.allow(limits({{gpu, room}}));
  host.advance(start);
  std::vector<int> started;
  for (const auto& id : host.advance(start + 3s)) started.push_back(priorities.at(std::stoul(id)));
  std::ranges::sort(priorities, std::greater());
  priorities.resize(room);
  RC_ASSERT(started == priorities);
}

}  // namespace
}  // namespace ocelli::testing

#include "pipeline/calibration/ledger.h"

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include <algorithm>
#include <limits>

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

Allowance limits(std::initializer_list<std::pair<Resource, double>> values) {
  return {.limit = amounts(values, std::numeric_limits<double>::infinity())};
}

struct Books {
  Books(const std::vector<int>& hardware, const Allowance& allowance)
      : devices(static_cast<int>(hardware.size())), ledger(hardware, {}) {
    allow(allowance);
  }

  void allow(const Allowance& allowance) {
    for (int device = 0; device < devices; ++device) ledger.set_allowance(device, allowance);
  }
  Applicant camera(const std::string& id, const Claim& claim, int priority = 0) {
    return {.id = id,
            .priority = priority,
            .arrival = ++arrivals,
            .claims = std::vector<std::optional<Claim>>(devices, claim)};
  }
  // The device that it gets, or -1 if it must wait.
  int add(const Applicant& applicant) {
    const auto booking = ledger.offer(applicant).booking;
    booking ? ledger.book(applicant, *booking) : ledger.queue(applicant);
    return booking ? booking->device : -1;
  }
  int add(const std::string& id, double gpu_time, int priority = 0) {
    return add(camera(id, {amounts({{gpu, gpu_time}})}, priority));
  }

  int devices;
  Ledger ledger;
  int arrivals = 0;
};

Applicant pinned(Applicant applicant, int device) {
  for (int other = 0; other < std::ssize(applicant.claims); ++other) {
    if (other != device) applicant.claims[other].reset();
  }
  return applicant;
}

TEST(Ledger, ARefusalNamesTheResourceTheNeedAndTheRemainder) {
  Allowance allowance = limits({{gpu, 1}, {cpu, 8}});
  allowance.headroom = 0.25;
  allowance.fixed[cpu] = 1;
  Books books({0}, allowance);
  books.add(books.camera("a", {amounts({{cpu, 4}})}));
  Applicant large = books.camera("b", {amounts({{gpu, 0.875}, {cpu, 2}})});
  const Offer offer = books.ledger.offer(large);
  EXPECT_FALSE(offer.booking);
  EXPECT_EQ(to_string(offer.shortfall.value(), "cpu"),
            "no room on cpu: it needs 2 cores of host_cpu, with 1 cores left");
  large.forced = true;
  EXPECT_EQ(books.add(large), 0);
}

TEST(Ledger, OneCameraMoreThanTheGpusMemoryHoldsIsRefused) {
  constexpr double gibibyte = 1 << 30;
  Books books({0}, limits({{Resource::gpu_memory, 2.5 * gibibyte}}));
  const auto camera = [&](const char* id) {
    return books.camera(id, {amounts({{Resource::gpu_memory, gibibyte}})});
  };
  EXPECT_EQ(books.add(camera("a")), 0);
  EXPECT_EQ(books.add(camera("b")), 0);
  const Offer offer = books.ledger.offer(camera("c"));
  EXPECT_FALSE(offer.booking);
  EXPECT_THAT(to_string(offer.shortfall.value(), "cuda:0"), ::testing::HasSubstr("gpu_memory"));
}

TEST(Ledger, PlacesByHeadroomUnlessPinned) {
  Books books({0, 1}, limits({{gpu, 1}}));
  books.ledger.set_allowance(1, limits({{gpu, 3}}));
  for (int i = 0; i < 16; ++i) books.add(std::to_string(i), 0.125);
  EXPECT_EQ(books.ledger.committed(0)[gpu], 0.5);
  EXPECT_EQ(books.ledger.committed(1)[gpu], 1.5);
  EXPECT_EQ(books.add(pinned(books.camera("a", {amounts({{gpu, 0.5}})}), 0)), 0);
  EXPECT_EQ(books.add(pinned(books.camera("b", {amounts({{gpu, 0.5}})}), 0)), -1);
}

TEST(Ledger, CountsTheHostAndSharedHardwareOnce) {
  Books books({0, 0, 2}, limits({{gpu, 1}, {cpu, 2}}));
  EXPECT_EQ(books.add("a", 1), 0);
  EXPECT_EQ(books.add("b", 1), 2);
  EXPECT_EQ(books.add("c", 1), -1);
  EXPECT_EQ(books.add(books.camera("d", {amounts({{cpu, 2}})})), 1);
  EXPECT_EQ(books.add(books.camera("e", {amounts({{cpu, 0.5}})})), -1);
}

TEST(Ledger, SpreadsCamerasOfUnknownCost) {
  Books books({0, 1}, limits({{gpu, 1}}));
  books.add("known", 0.5);
  std::vector<int> devices;
  for (const char* id : {"a", "b", "c", "d"}) {
    Applicant unknown = books.camera(id, {});
    unknown.known = false;
    devices.push_back(books.add(unknown));
  }
  EXPECT_THAT(devices, ElementsAre(1, 0, 1, 0));
}

TEST(Ledger, SharesDecodersFromTheWatermarkAndThenSpillsWhileTheHostAllows) {
  Allowance allowance = limits({{engines, 10}, {sessions, 2.125}, {cpu, 2}});
  allowance.watermark = 2;
  Books books({0}, allowance);
  const Claim claim{.demand = amounts({{engines, 1}, {sessions, 1}}),
                    .spill = amounts({{cpu, 1}}),
                    .shared = amounts({{engines, 1}, {sessions, 0.125}})};
  std::vector<Decoding> ways;
  for (std::string id = "a"; books.add(books.camera(id, claim)) == 0; ++id[0]) {
    ways.push_back(books.ledger.booking(id).value().decoding);
  }
  EXPECT_THAT(ways, ElementsAre(Decoding::usual, Decoding::usual, Decoding::shared, Decoding::spilled,
                                Decoding::spilled));
}

TEST(Ledger, CamerasThatAreRefusedADecoderAfterAllSpillWhileTheHostAllows) {
  Books books({0}, limits({{cpu, 1}}));
  const Claim claim{.demand = amounts({{sessions, 1}}), .spill = amounts({{cpu, 1}})};
  for (const char* id : {"a", "b", "c"}) ASSERT_EQ(books.add(books.camera(id, claim)), 0);
  const auto in_software = [&](const char* id) {
    Applicant applicant = books.camera(id, claim);
    applicant.open = Decoding::spilled;
    return applicant;
  };
  books.allow(limits({{sessions, 1}, {cpu, 1}}));
  EXPECT_FALSE(books.ledger.after_refusal(in_software("b")));
  books.ledger.reprice(in_software("b"));
  const Offer last = books.ledger.after_refusal(in_software("c")).value();
  EXPECT_FALSE(last.booking);
  EXPECT_EQ(last.shortfall.value().resource, cpu);

  // With decoders to spare, it is the stream that the GPU cannot take. Parked, it would start again and
  // again.
  books.allow(limits({{sessions, 3}, {cpu, 1}}));
  EXPECT_FALSE(books.ledger.after_refusal(in_software("c")));
  books.allow(limits({{sessions, 1}, {cpu, 0.5}}));
  EXPECT_FALSE(books.ledger.after_refusal(in_software("b")));
}

// Or more cameras would be admitted than the capacity figure gives.
TEST(Ledger, NothingSpillsWhenTheDecodersThroughputRunsOut) {
  Books books({0}, limits({{engines, 1}, {sessions, 10}, {cpu, 2}}));
  const Claim claim{.demand = amounts({{engines, 1}, {sessions, 1}}), .spill = amounts({{cpu, 1}})};
  EXPECT_EQ(books.add(books.camera("a", claim)), 0);
  EXPECT_EQ(books.add(books.camera("b", claim)), -1);
}

TEST(Ledger, ARunningCameraKeepsItsShareAndMayShrinkButNotGrowOnAFullDevice) {
  Books books({0}, limits({{gpu, 1}}));
  books.add("a", 0.5);
  books.add("b", 0.5);
  books.allow(limits({{gpu, 0.25}}));
  books.ledger.advance(start + 1h);
  EXPECT_TRUE(books.ledger.booking("b"));
  EXPECT_EQ(books.add("a", 0.5), 0);
  EXPECT_EQ(books.add("a", 0.375), 0);
  EXPECT_FALSE(books.ledger.offer(books.camera("a", {amounts({{gpu, 0.5}})})).booking);
}

TEST(Ledger, ACameraStaysWhereItFitsAndMovesWhenItOutgrowsItsDevice) {
  Books books({0, 1}, limits({{gpu, 1}}));
  books.add(pinned(books.camera("a", {amounts({{gpu, 0.5}})}), 0));
  books.add(pinned(books.camera("b", {amounts({{gpu, 0.25}})}), 0));
  EXPECT_EQ(books.add("b", 0.5), 0);
  EXPECT_EQ(books.add("b", 0.75), 1);
  EXPECT_EQ(books.ledger.committed(0)[gpu], 0.5);
}

TEST(Ledger, WaitingCamerasStartByPriorityOnceRoomHasLasted) {
  Books books({0}, limits({{gpu, 1}}));
  books.add("running", 1);
  books.add("low", 0.5, -1);
  books.add("usual", 0.5);
  books.add("usual, later", 0.5);
  books.add("high", 0.5, 1);
  // A limit that wavers starts nobody.
  for (int second = 0; second < 20; ++second) {
    books.allow(limits({{gpu, second % 3 == 1 ? 1.0 : 1.5}}));
    EXPECT_THAT(books.ledger.advance(start + second * 1s), IsEmpty());
  }
  books.ledger.remove("running");
  EXPECT_THAT(books.ledger.advance(start + 20s), IsEmpty());
  EXPECT_FALSE(books.ledger.offer(books.camera("newcomer", {amounts({{gpu, 0.5}})})).booking);
  EXPECT_THAT(books.ledger.advance(start + 23s), ElementsAre("high", "usual"));
}

TEST(Ledger, DrainingMovesCamerasByPriorityAsRoomAppears) {
  Books books({0, 1}, limits({{gpu, 1}}));
  books.ledger.set_draining(1, true);
  books.add("low", 0.375, -1);
  books.add("high", 0.375, 1);
  books.add(pinned(books.camera("pinned", {amounts({{gpu, 0.125}})}), 0));
  EXPECT_FALSE(books.ledger.offer(pinned(books.camera("refused", {}), 1)).booking);
  books.ledger.set_draining(1, false);
  EXPECT_EQ(books.add("other", 0.5), 1);

  books.ledger.set_draining(0, true);
  EXPECT_THAT(books.ledger.evacuate(), ElementsAre("high"));
  books.ledger.remove("other");
  EXPECT_THAT(books.ledger.evacuate(), ElementsAre("low"));
  EXPECT_EQ(books.ledger.booking("pinned").value().device, 0);
}

int any_below(int end) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(0, end));
}

// One step of any kind, on one of a dozen cameras.
void take_any_step(Books& books, Instant& now, bool may_force) {
  const auto id = std::to_string(any_below(12));
  const int kind = any_below(8);
  if (kind == 0) return books.ledger.remove(id);
  if (kind == 1) {
    books.ledger.set_draining(any_below(books.devices), any_below(2) == 0);
    books.ledger.evacuate();
  } else if (kind == 2) {
    books.ledger.advance(now += any_below(5) * 1s);
  } else {
    Applicant applicant = books.camera(id, {any_demand()}, any_below(3));
    if (kind == 3) applicant.claims.assign(books.devices, Claim{any_demand(), amounts({{cpu, 2}})});
    if (kind == 4) applicant = pinned(applicant, any_below(books.devices));
    applicant.forced = may_force && kind == 5;
    books.add(applicant);
  }
}

RC_GTEST_PROP(Ledger, IsNeverOverbookedUnlessForced, ()) {
  const std::vector hardware{0, any_below(2), 2};
  const Allowance allowance{any_amounts(5, 15), any_amounts(0, 2), any_between(0, 0.3)};
  Books books(hardware, allowance);
  Instant now;
  for (int step = 0; step < 30; ++step) {
    take_any_step(books, now, false);
    for (const int each : hardware) {
      Amounts used = allowance.fixed;
      for (int id = 0; id < 12; ++id) {
        const auto booking = books.ledger.booking(std::to_string(id));
        for (const Resource resource : all_resources) {
          if (booking && (of_host(resource) || hardware[booking->device] == each)) {
            used[resource] += booking->demand[resource];
          }
        }
      }
      const auto within = [&](Resource resource) {
        const double free = resource == sessions ? 0 : allowance.headroom;
        return used[resource] <= allowance.limit[resource] * (1 - free) + 1e-6;
      };
      RC_ASSERT(std::ranges::all_of(all_resources, within));
    }
  }
}

RC_GTEST_PROP(Ledger, RemovalReturnsExactlyWhatWasTaken, ()) {
  Books books({0, 1}, {.limit = any_amounts(5, 15)});
  Instant now;
  for (int step = 0; step < 30; ++step) take_any_step(books, now, true);
  const Amounts before = books.ledger.committed(0);
  Applicant visitor = books.camera("visitor", {any_demand()});
  visitor.forced = true;
  books.ledger.set_draining(0, false);
  books.add(visitor);
  RC_ASSERT(books.ledger.committed(0)[cpu] > before[cpu]);
  books.ledger.remove("visitor");
  RC_ASSERT(books.ledger.committed(0).values == before.values);
  for (int id = 0; id < 12; ++id) books.ledger.remove(std::to_string(id));
  for (const int device : {0, 1}) RC_ASSERT(books.ledger.committed(device).values == Amounts{}.values);
}

RC_GTEST_PROP(Ledger, AdmitsAsManyAsTheCapacityFigureSays, ()) {
  const Allowance allowance{
      amounts({{gpu, any_between(1, 9)}, {cpu, any_between(1, 9)}}, 1000), {}, any_between(0, 0.5)};
  const Claim claim{amounts({{gpu, any_between(0.1, 2)}, {cpu, any_between(0.1, 2)}})};
  Books books({0}, allowance);
  int admitted = 0;
  while (books.add(books.camera(std::to_string(admitted), claim)) == 0) ++admitted;
  RC_ASSERT(admitted == room_for(allowance.with({}), claim, allowance.headroom).cameras);
}

RC_GTEST_PROP(Ledger, OnASmallerDeviceNoCameraStartsWhileAnEqualOneOfHigherPriorityWaits, ()) {
  Books books({0}, limits({{gpu, 0}}));
  std::vector<int> priorities(20);
  for (std::size_t id = 0; id < priorities.size(); ++id) {
    books.add(std::to_string(id), 1, priorities[id] = any_below(5));
  }
  const int room = any_below(20);
  books.allow(limits({{gpu, room}}));
  books.ledger.advance(start);
  std::vector<int> started;
  for (const auto& id : books.ledger.advance(start + 3s)) started.push_back(priorities.at(std::stoul(id)));
  std::ranges::sort(priorities, std::greater());
  priorities.resize(room);
  RC_ASSERT(started == priorities);
}

}  // namespace
}  // namespace ocelli::testing

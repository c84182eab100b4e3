#include "pipeline/base/interrupt_cores.h"

#include <fmt/ranges.h>
#include <gmock/gmock.h>
#include <sched.h>

#include <fstream>
#include <latch>
#include <ranges>
#include <thread>

#include "tests/support/temp_dir.h"

namespace ocelli {
namespace {

namespace fs = std::filesystem;
using ::testing::ElementsAre;
using ::testing::IsEmpty;

Cores cores_from(int first, int count) {
  const auto numbers = std::views::iota(first, first + count);
  return {numbers.begin(), numbers.end()};
}

// A host of 32 cores, as sysfs shows it.
struct Interrupts : ::testing::Test {
  void raise(const std::string& gpu, int vector, int core, std::uint64_t times) {
    const fs::path vectors = sysfs.path() / "bus/pci/drivers/nvidia" / gpu / "msi_irqs";
    const fs::path counted = sysfs.path() / "kernel/irq" / std::to_string(vector);
    fs::create_directories(vectors);
    fs::create_directories(counted);
    counts[vector].at(core) += times;
    std::ofstream(vectors / std::to_string(vector)) << "msix\n";
    std::ofstream(counted / "per_cpu_count") << fmt::format("{}\n", fmt::join(counts[vector], ","));
  }

  testing::TempDir sysfs;
  std::map<int, std::array<std::uint64_t, 32>> counts;
  InterruptCores cores{sysfs.path()};
  const Cores sixteen = cores_from(0, 16);
};

TEST_F(Interrupts, AHostWithoutAGpuKeepsAllItsCores) {
  EXPECT_THAT(cores.among(sixteen), IsEmpty());
}

TEST_F(Interrupts, AGpuGetsTheOneCoreThatTakesMostOfThem) {
  raise("0000:00:06.0", 42, 14, 5000);
  raise("0000:00:06.0", 44, 0, 45);
  raise("0000:00:06.0", 45, 15, 1);
  std::ofstream(sysfs.path() / "bus/pci/drivers/nvidia/new_id") << "\n";
  EXPECT_THAT(cores.among(sixteen), ElementsAre(14));
}

TEST_F(Interrupts, AreFollowedToAnotherCoreAndRememberedWhileTheGpuRests) {
  raise("0000:00:06.0", 42, 14, 5'000'000'000);
  EXPECT_THAT(cores.among(sixteen), ElementsAre(14));
  raise("0000:00:06.0", 42, 14, 100);
  raise("0000:00:06.0", 42, 3, 2000);
  EXPECT_THAT(cores.among(sixteen), ElementsAre(3));
  EXPECT_THAT(cores.among(sixteen), ElementsAre(3));
}

TEST_F(Interrupts, CostNoCoreOnASmallHostOrOutsideItsOwn) {
  raise("0000:00:06.0", 42, 2, 5000);
  EXPECT_THAT(cores.among(cores_from(0, 3)), IsEmpty());
  EXPECT_THAT(cores.among(cores_from(0, 4)), ElementsAre(2));
  EXPECT_THAT(cores.among(cores_from(16, 16)), IsEmpty());
}

TEST_F(Interrupts, OfManyGpusTheBusiestGetAQuarterOfTheCores) {
  raise("0000:01:00.0", 50, 1, 10);
  raise("0000:02:00.0", 60, 2, 3000);
  raise("0000:03:00.0", 70, 3, 2000);
  raise("0000:04:00.0", 80, 20, 9000);
  EXPECT_THAT(cores.among(cores_from(0, 8)), ElementsAre(2, 3));
}

TEST(Affinity, IsSetForThreadsThatRunAlready) {
  const Cores all = process_affinity();
  if (all.size() < 2) GTEST_SKIP() << "it takes two cores";
  std::latch confined(1);
  cpu_set_t seen{};
  std::thread other([&] {
    confined.wait();
    sched_getaffinity(0, sizeof seen, &seen);
  });
  set_process_affinity({*all.rbegin()});
  confined.count_down();
  other.join();
  EXPECT_THAT(process_affinity(), ElementsAre(*all.rbegin()));
  EXPECT_EQ(CPU_COUNT(&seen), 1);
  set_process_affinity(all);
}

}  // namespace
}  // namespace ocelli

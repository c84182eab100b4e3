#include "pipeline/engine/look_allowance.h"

#include <gtest/gtest.h>

namespace ocelli {
namespace {

using namespace std::chrono_literals;

constexpr Seconds interval{0.5};
const CameraLoad prompt{.decode = {12, 12, 12}, .analysis = {12, 12, 12}};
const CameraLoad analysed_late{.decode = {12, 12, 12}, .analysis = {12, 12, 6}};
const CameraLoad decoded_late{.decode = {12, 12, 0}, .analysis = {12, 12, 12}};

// The detector takes all that it may, up to `wanted`, and the rest of the process takes `others` cores.
double step(LookAllowance& allowance, const CameraLoad& camera, double wanted, double others = 0) {
  const double looking = std::min(wanted, allowance.amount());
  allowance.update({.interval = interval, .looking = looking, .process_cores = others + looking},
                   {&camera, 1});
  return allowance.amount();
}

TEST(LookAllowanceTest, OnTheCpuLooksGetWhatFramesLeaveOver) {
  LookAllowance allowance(DeviceKind::cpu, 4, 4);
  EXPECT_NEAR(step(allowance, prompt, 9, 1), 2.6, 1e-9);
  EXPECT_NEAR(step(allowance, prompt, 9, 3), 0.6, 1e-9);
  EXPECT_NEAR(step(allowance, prompt, 9, 4), 0.08, 1e-9);
  EXPECT_NEAR(step(allowance, prompt, 9, 1), 2.6, 1e-9);
}

TEST(LookAllowanceTest, LateFramesCutLooksUntilTheyHaveNoMoreToGive) {
  LookAllowance allowance(DeviceKind::cuda, 2, 16);
  EXPECT_EQ(step(allowance, prompt, 0.8, 16), 2);
  EXPECT_NEAR(step(allowance, analysed_late, 0.8), 0.2, 1e-9);
  EXPECT_TRUE(allowance.giving_way());
  for (int i = 0; i < 3; ++i) step(allowance, analysed_late, 0.8);
  EXPECT_NEAR(allowance.amount(), 0.02, 1e-9);
  EXPECT_FALSE(allowance.giving_way());
}

TEST(LookAllowanceTest, AfterAHiccupMostReturnsSoonAndTheRestWarily) {
  LookAllowance allowance(DeviceKind::cuda, 2, 16);
  step(allowance, analysed_late, 0.8);
  for (int i = 0; i < 8; ++i) step(allowance, prompt, 0.8);
  EXPECT_GT(allowance.amount(), 0.55);
  EXPECT_LT(allowance.amount(), 0.8);
  for (int i = 0; i < 40; ++i) step(allowance, prompt, 0.8);
  EXPECT_EQ(allowance.amount(), 2);
}

TEST(LookAllowanceTest, LooksDoNotPayForLatenessThatTheyCannotCause) {
  const auto gives_way = [](DeviceKind kind, const CameraLoad& camera) {
    LookAllowance allowance(kind, 2, 2);
    step(allowance, camera, 1);
    return allowance.giving_way();
  };
  CameraLoad too_heavy = decoded_late;
  too_heavy.decoding = interval;
  CameraLoad opening = analysed_late;
  opening.opening = true;
  EXPECT_TRUE(gives_way(DeviceKind::cpu, decoded_late));
  EXPECT_FALSE(gives_way(DeviceKind::cuda, decoded_late));
  EXPECT_FALSE(gives_way(DeviceKind::cpu, too_heavy));
  EXPECT_FALSE(gives_way(DeviceKind::cpu, opening));
}

TEST(LookCreditTest, LooksTakeTheirAllowanceAndIdleTimeSavesLittle) {
  const Instant start;
  LookCredit credit(0.5, start);
  Instant now = start + 1h;
  int looks = 0;
  for (; now < start + 1h + 10s; now += 1ms) {
    if (credit.available() > now) continue;
    credit.charge(40ms, now);
    ++looks;
  }
  EXPECT_NEAR(looks, 0.5 * 10.25 / 0.04, 1);
}

}  // namespace
}  // namespace ocelli

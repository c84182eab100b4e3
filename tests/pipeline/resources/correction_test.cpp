#include "pipeline/resources/correction.h"

#include <gtest/gtest.h>

#include <cmath>

#include "tests/pipeline/resources/generators.h"

namespace ocelli {
namespace {

using testing::any_amounts;
using testing::any_between;

Observation seeing(Resource resource, int cameras, double predicted, double measured) {
  Observation seen{.cameras = cameras, .limit = {{1, 1, 1, 1, 1, 16, 1, 1}}};
  seen.predicted[resource] = predicted;
  seen.measured[resource] = measured;
  return seen;
}

Observation on_cpu_device(Observation seen) {
  seen.limit[Resource::gpu_time] = 0;
  return seen;
}

// Times its calibrated cost, for decoding in software.
double booked(const Correction& correction, bool gpu = true) {
  return correction.software_scale * software_margin_for(gpu, correction);
}

TEST(Correction, ReproducesWhatWasMeasured) {
  EXPECT_TRUE(rc::check([] {
    const Observation seen{*rc::gen::inRange(0, 100), any_amounts(0, 10), any_amounts(0, 10),
                           any_amounts(0, 1), any_amounts(10, 100)};
    const bool gpu = *rc::gen::arbitrary<bool>();
    const Correction correction = correction_from(gpu ? seen : on_cpu_device(seen));
    for (const Resource resource :
         {Resource::host_cpu, Resource::host_memory, Resource::descriptors, Resource::gpu_memory}) {
      const double used = correction.fixed[resource] + correction.scale[resource] * seen.predicted[resource];
      RC_ASSERT(std::abs(used - seen.measured[resource]) < 1e-9);
    }
    for (const double scale : correction.scale.values) RC_ASSERT(scale >= 0.25 && scale <= 4);
  }));
}

TEST(Correction, SmallBatchesUnderLightLoadNeverRaiseGpuTime) {
  EXPECT_TRUE(rc::check([] {
    Observation seen =
        seeing(Resource::gpu_time, *rc::gen::inRange(1, 300), any_between(0.001, 0.5), any_between(0, 0.5));
    seen.batch_fill = any_between(0, 0.5);
    RC_ASSERT(correction_from(seen).scale[Resource::gpu_time] <= 1);
  }));
}

TEST(Correction, ABurstOfEventsMakesNoCameraDearerAndALullNoneCheaper) {
  const auto with = [](double evidence_cores) {
    Observation seen = seeing(Resource::host_cpu, 1000, 8, 8 + evidence_cores);
    seen.evidence_cores = evidence_cores;
    seen.evidence_booked = 2;
    const Correction correction = correction_from(seen);
    return std::pair(correction.scale[Resource::host_cpu], correction.fixed[Resource::host_cpu]);
  };
  EXPECT_EQ(with(0), std::pair(1.0, 0.0));
  EXPECT_EQ(with(2), std::pair(1.0, 0.0));
  EXPECT_EQ(with(5), std::pair(1.0, 3.0));
}

TEST(Correction, CamerasThatFallBehindNeverSeemCheaper) {
  Observation seen = on_cpu_device(seeing(Resource::host_cpu, 400, 60, 15));
  seen.analysed_share = 0.8;
  EXPECT_DOUBLE_EQ(correction_from(seen).scale[Resource::host_cpu], 1);
}

TEST(Correction, ABusyGpuIsBelieved) {
  const Correction throttled = correction_from(seeing(Resource::gpu_time, 100, 0.6, 0.9));
  EXPECT_DOUBLE_EQ(throttled.scale[Resource::gpu_time], 1.5);
  EXPECT_EQ(throttled.basis[Resource::gpu_time], Basis::measured);
  EXPECT_DOUBLE_EQ(correction_from(seeing(Resource::gpu_time, 100, 0.4, 0.2)).scale[Resource::gpu_time], 0.5);
}

TEST(Correction, WhatOneLightCameraAddsIsFixedAndWhatManyAddIsTheirs) {
  const Correction one = correction_from(on_cpu_device(seeing(Resource::host_cpu, 1, 0.02, 0.06)));
  EXPECT_DOUBLE_EQ(one.scale[Resource::host_cpu], 1);
  EXPECT_DOUBLE_EQ(one.fixed[Resource::host_cpu], 0.04);
  EXPECT_EQ(one.basis[Resource::host_cpu], Basis::estimated);

  const Correction many = correction_from(on_cpu_device(seeing(Resource::host_cpu, 100, 2, 3)));
  EXPECT_DOUBLE_EQ(many.scale[Resource::host_cpu], 1.5);
  EXPECT_EQ(many.basis[Resource::host_cpu], Basis::measured);
}

TEST(Correction, BesideAGpuTheHostsWorkHasAMarginUntilItIsMeasured) {
  const Correction many = correction_from(seeing(Resource::host_cpu, 1000, 4, 4.4));
  EXPECT_DOUBLE_EQ(many.scale[Resource::host_cpu], 1.1);
  EXPECT_NEAR(many.fixed[Resource::host_cpu], 0, 1e-9);
  for (const int cameras : {0, 1}) {
    EXPECT_DOUBLE_EQ(
        correction_from(seeing(Resource::host_cpu, cameras, 0.02 * cameras, 0.06)).scale[Resource::host_cpu],
        1.2);
  }
}

TEST(Correction, DroppedFramesDoNotMakeCamerasLookCheap) {
  Observation seen = on_cpu_device(seeing(Resource::host_cpu, 100, 32, 16));
  seen.analysed_share = 0.5;
  EXPECT_DOUBLE_EQ(correction_from(seen).scale[Resource::host_cpu], 1);
}

TEST(Correction, CapturingFramesThatAreThenDroppedDoesNotMakeCamerasLookDear) {
  Observation seen = on_cpu_device(seeing(Resource::host_cpu, 100, 8, 6));
  seen.analysed_share = 0.5;
  seen.capture_cores = 4;
  EXPECT_DOUBLE_EQ(correction_from(seen).scale[Resource::host_cpu], 1);
}

TEST(Correction, NeighboursTakeHalfOfTheCoresOrAllThatStarvedCamerasDidNotGet) {
  Observation seen = seeing(Resource::host_cpu, 10, 3, 3);
  EXPECT_EQ(cores_within_reach(seen, 16, 60), 16);  // a quota on a larger machine
  EXPECT_EQ(cores_within_reach(seen, 16, 9), 12);
  EXPECT_EQ(cores_within_reach(seen, 16, 0), 8);
  seen.analysed_share = 0.5;
  EXPECT_EQ(cores_within_reach(seen, 16, 0), 3);
}

TEST(Correction, DecodersThatFallBehindHaveShownTheirLimit) {
  Observation seen = seeing(Resource::decoder_throughput, 100, 0.8, 0);
  EXPECT_DOUBLE_EQ(correction_from(seen).scale[Resource::decoder_throughput], 1);
  seen.decoded_share = 0.625;
  EXPECT_DOUBLE_EQ(correction_from(seen).scale[Resource::decoder_throughput], 2);
  seen.measured[Resource::host_cpu] = 16;  // then it is the host that starves them
  EXPECT_DOUBLE_EQ(correction_from(seen).scale[Resource::decoder_throughput], 1);
}

TEST(Correction, DecodersThatAreBusierThanPredictedLeaveLessRoomBeforeAnyFrameIsLost) {
  constexpr Resource decoders = Resource::decoder_throughput;
  const Correction neighbour = correction_from(seeing(decoders, 0, 0, 0.4));
  EXPECT_DOUBLE_EQ(neighbour.fixed[decoders], 0.4);
  EXPECT_DOUBLE_EQ(neighbour.scale[decoders], 1);

  const Correction throttled = correction_from(seeing(decoders, 100, 0.5, 0.75));
  EXPECT_DOUBLE_EQ(throttled.fixed[decoders], 0);
  EXPECT_DOUBLE_EQ(throttled.scale[decoders], 1.5);
  EXPECT_EQ(throttled.basis[decoders], Basis::measured);

  for (const double metered : {0.4, 0.52}) {
    const Correction unchanged = correction_from(seeing(decoders, 100, 0.5, metered));
    EXPECT_DOUBLE_EQ(unchanged.fixed[decoders], 0);
    EXPECT_DOUBLE_EQ(unchanged.scale[decoders], 1);
  }
}

TEST(Correction, TheLimitThatDecodersShowedIsRememberedUntilTheMeterDisprovesIt) {
  constexpr Resource decoders = Resource::decoder_throughput;
  Observation behind = seeing(decoders, 100, 0.9, 0);
  behind.decoded_share = 0.8;
  const Correction saturated = correction_from(behind);
  const Correction relieved = correction_from(seeing(decoders, 70, 0.6, 0), saturated);
  EXPECT_NEAR(relieved.scale[decoders], saturated.scale[decoders], 0.01);
  EXPECT_NEAR(correction_from(seeing(decoders, 70, 0.6, 0.55), relieved).scale[decoders], 1, 0.01);
}

TEST(Correction, SheddingThatTheMeterDoesNotExplainLowersTheCapacityOnlyIfItLasts) {
  constexpr Resource decoders = Resource::decoder_throughput;
  Observation shed = seeing(decoders, 1000, 0.9, 0.72);
  shed.decoded_share = 0.8;
  shed.exhausted = decoders;
  Correction correction;
  for (int window = 0; window < 3; ++window) {
    correction = correction_from(shed, correction);
    EXPECT_DOUBLE_EQ(correction.scale[decoders], 1);
  }
  EXPECT_DOUBLE_EQ(correction_from(shed, correction).scale[decoders], 1 / 0.72);
  const Correction recovered = correction_from(seeing(decoders, 1000, 0.9, 0.9), correction);
  EXPECT_DOUBLE_EQ(correction_from(shed, recovered).scale[decoders], 1);

  shed.measured[decoders] = 0.95;
  EXPECT_DOUBLE_EQ(correction_from(shed).scale[decoders], 1 / 0.72);
}

TEST(Correction, DecodersThatAreFarLessBusyThanCalibratedShowASpoiltCalibration) {
  constexpr Resource decoders = Resource::decoder_throughput;
  Observation seen = seeing(decoders, 100, 0.9, 0.45);
  const Correction spoilt = correction_from(seen);
  EXPECT_NEAR(spoilt.scale[decoders], 0.55, 1e-9);
  EXPECT_TRUE(calibration_was_spoilt(spoilt));
  // With the room that this gives, calibration predicts more than there is.
  EXPECT_NEAR(correction_from(seeing(decoders, 180, 1.6, 0.8), spoilt).scale[decoders], 0.55, 1e-9);
  // Small pictures are mostly the driver's work, which the meter may not see.
  seen.unmetered = 0.4;
  EXPECT_DOUBLE_EQ(correction_from(seen).scale[decoders], 1);
}

TEST(Correction, SoftwareDecodingIsLearnedApartAndSeemsCheaperOnlyOnABusyHost) {
  const auto corrected = [](double software_cores, double ratio) {
    Observation seen = seeing(Resource::host_cpu, 200, 2, 2 + software_cores);
    seen.software_cores = software_cores;
    seen.software_ratio = ratio;
    return correction_from(seen);
  };
  EXPECT_DOUBLE_EQ(corrected(4, 1.3).software_scale, 1.3);
  EXPECT_DOUBLE_EQ(corrected(4, 1.3).scale[Resource::host_cpu], 1);
  EXPECT_DOUBLE_EQ(corrected(3, 0.7).software_scale, 1.2);
  EXPECT_NEAR(corrected(4, 0.7).software_scale, 1.0583, 1e-4);  // 48.5% full, with the margin
  EXPECT_DOUBLE_EQ(corrected(11, 0.7).software_scale, 0.7);
  EXPECT_DOUBLE_EQ(correction_from(seeing(Resource::host_cpu, 200, 2, 2), corrected(4, 1.3)).software_scale,
                   1.3);
}

TEST(Correction, BesideAGpuSoftwareDecodingKeepsAMarginOnceItIsMeasured) {
  const auto at = [](double ratio) {
    Observation seen = seeing(Resource::host_cpu, 200, 2, 12);
    seen.software_cores = 10;
    seen.software_ratio = ratio;
    return seen;
  };
  const double at_first = booked(unmeasured_correction(true));
  EXPECT_DOUBLE_EQ(at_first, 1.44);
  // A cost that is as calibrated admits no more cameras, and one a little above parks none.
  for (const double ratio : {1.0, 1.1, 1.2}) EXPECT_NEAR(booked(correction_from(at(ratio))), at_first, 1e-9);
  EXPECT_NEAR(booked(correction_from(at(1.5))), 1.5 * 1.2, 1e-9);
  EXPECT_NEAR(booked(correction_from(at(0.8))), 0.8 * at_first, 1e-9);

  EXPECT_EQ(booked(unmeasured_correction(false), false), 1);
  EXPECT_DOUBLE_EQ(booked(correction_from(on_cpu_device(at(1.1))), false), 1.1);
}

TEST(Correction, FillingAHostMendsACalibrationOfSoftwareThatWasTooSlow) {
  constexpr double ratio = 0.7;
  constexpr double other_cores = 1.5;
  Correction correction = unmeasured_correction(true);
  for (int fill = 0; fill < 3; ++fill) {
    const double software_cores = (0.9 * 16 - other_cores) * ratio / booked(correction);
    Observation seen = seeing(Resource::host_cpu, 200, other_cores, other_cores + software_cores);
    seen.software_cores = software_cores;
    seen.software_ratio = ratio;
    correction = correction_from(seen, correction);
  }
  EXPECT_NEAR(correction.software_scale, ratio, 0.01);
}

TEST(Correction, AResourceForWhichCamerasAreShedHasNoRoom) {
  for (const Resource resource : {Resource::gpu_time, Resource::link}) {
    Observation seen = seeing(resource, 150, 0.4, 0.6);
    seen.analysed_share = 0.5;
    EXPECT_LT(correction_from(seen).scale[resource] * 0.4, 1);
    seen.exhausted = resource;
    EXPECT_DOUBLE_EQ(correction_from(seen).scale[resource] * 0.4, 1);
  }
}

TEST(Correction, DecodersThatKeepUpPastTheirCalibrationRaiseIt) {
  const Correction correction = correction_from(seeing(Resource::decoder_throughput, 100, 1.25, 0));
  EXPECT_DOUBLE_EQ(correction.scale[Resource::decoder_throughput], 0.8);
}

}  // namespace
}  // namespace ocelli

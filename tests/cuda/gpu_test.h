#pragma once

#include <gtest/gtest.h>

#include "cuda/tuning.h"

namespace ocelli::testing {

// Null where there is no GPU. With OCELLI_REQUIRE_GPU set that is an error instead, so that a run meant for a
// GPU cannot pass by skipping.
std::unique_ptr<Device> open_gpu(const DeviceOptions& options, const cuda::Tuning& tuning = {});

class GpuTest : public ::testing::Test {
 protected:
  void SetUp() override {
    device = open_gpu({.ring_bytes = std::size_t{128} << 20});
    if (!device) GTEST_SKIP() << "no GPU";
  }

  std::unique_ptr<Device> device;
};

}  // namespace ocelli::testing

#include "cpu/device.h"

#include <hwy/targets.h>

#include "tests/conformance/harness/conformance.h"
#include "tests/conformance/harness/patterns.h"
#include "tests/conformance/test_device.h"

namespace ocelli::testing {

// More threads than a small machine has cores, so that frames finish out of order everywhere.
std::unique_ptr<Device> open_test_device(const DeviceOptions& options) {
  return cpu::open_device({.ring_bytes = options.ring_bytes, .threads = 4, .network = options.network});
}

namespace {

using CpuDevice = Conformance;

template <typename Call>
std::optional<ErrorCode> error_of(const Call& call) {
  try {
    call();
  } catch (const Error& error) {
    return error.code();
  }
  return std::nullopt;
}

TEST_F(CpuDevice, SaysWhatItLacks) {
  EXPECT_EQ(device().info().threads, 4);
  EXPECT_EQ(error_of([] { device().decoders().open({.codec = Codec::h264}); }), ErrorCode::unsupported);
  EXPECT_EQ(error_of([] { device().ring(Memory::device); }), ErrorCode::unsupported);
}

TEST_F(CpuDevice, RefusesMisuseRatherThanHanging) {
  BatchResult result;
  EXPECT_EQ(error_of([&] { device().analyzer().collect(result); }), ErrorCode::internal);
  EXPECT_EQ(error_of([] { device().analyzer().submit({}, Scope::whole_analysis); }), ErrorCode::internal);
  EXPECT_EQ(error_of([] { device().analyzer().correlate(std::vector<std::uint8_t>(100), 0); }),
            ErrorCode::invalid_argument);
}

TEST_F(CpuDevice, RefusesARingThatDoesNotFit) {
  EXPECT_EQ(error_of([] { cpu::open_device({.ring_bytes = std::size_t{1} << 60}); }),
            ErrorCode::resource_exhausted);
}

// The suite itself runs only the best one.
TEST_F(CpuDevice, EveryInstructionSetOfThisProcessorConforms) {
  std::vector<Script> scripts;
  for (const int max_side : {0, 100, 67, 50, 29}) {
    scripts.push_back(script("scene", moving_scene({{201, 97}}, 1, 5), {.max_side = max_side}));
  }
  for (const bool l2_gradient : {false, true}) {
    scripts.push_back(script("noise", {noise({{201, 97}, PixelFormat::gray}, 1)},
                             {.max_side = 0, .edges = {100, 500, l2_gradient}}));
  }
  constexpr int pictures = 5;
  const Frame thumbnails = noise({{160, 120 * pictures}, PixelFormat::gray}, 1);
  const std::span bytes(thumbnails->view().data, thumbnails->layout().bytes());
  const std::vector<CorrelatedPair> pairs = device().analyzer().correlate(bytes, -1);

  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    expect_conforming(scripts);
    EXPECT_EQ(device().analyzer().correlate(bytes, -1), pairs);
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace
}  // namespace ocelli::testing

#include "cpu/device.h"
#include "cuda/runtime/check.h"
#include "tests/conformance/harness/footage.h"
#include "tests/conformance/harness/looks.h"
#include "tests/conformance/harness/patterns.h"
#include "tests/cuda/gpu_test.h"
#include "tests/networks/random_network.h"
#include "vision/network/onnx.h"

namespace ocelli::testing {
namespace {

constexpr std::size_t ring_bytes = std::size_t{64} << 20;

// How many of `wanted` that reach `sure` are not in `found`, within these tolerances.
int unmatched(const std::vector<Detection>& wanted, const std::vector<Detection>& found, float sure,
              int pixels, float confidence) {
  return static_cast<int>(std::ranges::count_if(wanted, [&](const Detection& one) {
    return one.classification.confidence >= sure && std::ranges::none_of(found, [&](const Detection& other) {
             return distance(one.box, other.box) <= pixels &&
                    std::abs(one.classification.confidence - other.classification.confidence) <= confidence;
           });
  }));
}

std::vector<Detection> look_on_device(Device& gpu, const Image& frame, Box region) {
  const FrameSlot slot = gpu.ring(Memory::device).acquire(frame.layout());
  cuda::check(
      cudaMemcpy(slot.view().data, frame.view().data, frame.layout().bytes(), cudaMemcpyHostToDevice));
  cuda::check(cudaDeviceSynchronize());
  const LookJob job{slot.view(), region};
  return gpu.detector()->detect({&job, 1}).looks.at(0);
}

TEST(GpuDetector, AgreesWithTheCpuOnScaledCropsByEitherDepthwiseRoute) {
  const auto network = parse_network(RandomNetwork(3).model.SerializeAsString(), "random.onnx");
  const auto cpu = cpu::open_device({.ring_bytes = ring_bytes, .network = network});
  const Frame frame = noise({{1283, 721}}, 5);
  for (const bool own : {true, false}) {
    const auto gpu = open_gpu({.ring_bytes = ring_bytes, .network = network}, {.depthwise_kernel = own});
    if (!gpu) GTEST_SKIP() << "no GPU";
    for (const Box region : {Box{0, 0, 1283, 721}, Box{1182, 654, 101, 67}, Box{7, 3, 300, 500}}) {
      const auto wanted = look_at(*cpu, *frame, region);
      const auto found = look_on_device(*gpu, *frame, region);
      EXPECT_GT(wanted.size(), 20U);
      EXPECT_EQ(found.size(), wanted.size());
      EXPECT_EQ(unmatched(wanted, found, 0, 1, 0.004F), 0);
      EXPECT_EQ(look_at(*gpu, *frame, region), found) << "from the host's ring";
    }
  }
}

// Where two cells are almost equally sure of one object, rounding decides whose box stays.
TEST(GpuDetector, AgreesWithTheCpuOnRealWeights) {
  const char* model = secure_getenv("OCELLI_TEST_MODEL");
  if (!model) GTEST_SKIP() << "OCELLI_TEST_MODEL names no model";
  const DeviceOptions options{.ring_bytes = ring_bytes, .network = load_network(model)};
  const auto gpu = open_gpu(options);
  if (!gpu) GTEST_SKIP() << "no GPU";
  const auto cpu = cpu::open_device(options);
  const auto frames = footage(400, PixelFormat::nv12);
  int sure = 0;
  int differing = 0;
  for (std::size_t i = 0; i < frames.size(); i += 10) {
    const Box region = i % 20 == 0 ? Box{0, 0, 768, 576} : Box{301, 75, 400, 350};
    const auto wanted = look_at(*cpu, *frames[i], region);
    const auto found = look_on_device(*gpu, *frames[i], region);
    sure += unmatched(wanted, {}, 0.4F, 0, 0) + unmatched(found, {}, 0.4F, 0, 0);
    differing += unmatched(wanted, found, 0.4F, 2, 0.02F) + unmatched(found, wanted, 0.4F, 2, 0.02F);
  }
  std::cout << differing << " of " << sure << " detections differ\n";
  EXPECT_GT(sure, 300);
  EXPECT_LE(differing, sure / 50);
}

}  // namespace
}  // namespace ocelli::testing

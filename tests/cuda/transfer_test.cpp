#include "tests/conformance/harness/patterns.h"
#include "tests/cuda/gpu_test.h"
#include "tests/synthetic/synthetic_scene.h"
#include "vision/error.h"

namespace ocelli::testing {
namespace {

using Transfers = GpuTest;

TEST_F(Transfers, MappedMemoryGivesTheSameResults) {
  const auto results_on = [](Device& target) {
    std::vector<std::pair<std::vector<Blob>, int>> results;
    play(target, {script("scene", moving_scene({{333, 201}}, 1, 8), {})},
         [&](auto, auto, const FrameResult& result) {
           results.emplace_back(result.blobs, result.edge_pixels);
         });
    return results;
  };
  const auto copied = results_on(*device);
  ASSERT_FALSE(copied.back().first.empty());
  EXPECT_EQ(results_on(*open_gpu({.ring_bytes = 1 << 24}, {.transfer = cuda::Transfer::mapped})), copied);
}

TEST_F(Transfers, LargeUploadsOverlapTheKernelsOfTheBatchBefore) {
  const SyntheticScene scene({.size = {1920, 1080}});
  const AnalysisSettings settings{.max_side = 0};
  std::vector<FrameSlot> slots;
  std::vector<std::unique_ptr<Model>> models;
  std::vector<FrameJob> jobs;
  for (int camera = 0; camera < 32; ++camera) {
    const auto frame = slots.emplace_back(device->ring(Memory::host).acquire(scene.layout())).view();
    scene.render(camera, frame);
    models.push_back(device->analyzer().create_model(ModelShape::of(frame.layout.size, settings)));
    jobs.push_back({models.back().get(), &settings, frame});
  }
  BatchResult result;
  Seconds overlap{};
  for (int round = 0; round < 5; ++round) {
    device->analyzer().submit(std::span(jobs).first(16), Scope::whole_analysis);
    device->analyzer().submit(std::span(jobs).last(16), Scope::whole_analysis);
    device->analyzer().collect(result);
    EXPECT_EQ(result.timings.upload_overlap, Seconds{});
    device->analyzer().collect(result);
    EXPECT_EQ(result.timings.upload_bytes, 16 * scene.layout().bytes());
    EXPECT_LE(result.timings.upload_overlap, result.timings[Stage::upload]);
    overlap += result.timings.upload_overlap;
  }
  EXPECT_GT(overlap, Seconds{});
}

TEST_F(Transfers, AFrameOutsideTheRingIsRefused) {
  const Image frame(FrameLayout{{32, 32}});
  const AnalysisSettings settings;
  const auto model = device->analyzer().create_model(ModelShape::of(frame.layout().size, settings));
  const FrameJob job{model.get(), &settings, frame.view()};
  EXPECT_THROW(device->analyzer().submit({&job, 1}, Scope::whole_analysis), Error);
}

}  // namespace
}  // namespace ocelli::testing

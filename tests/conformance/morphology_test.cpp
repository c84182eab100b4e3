#include <fmt/core.h>

#include "tests/conformance/harness/conformance.h"
#include "tests/conformance/harness/mask_script.h"

namespace ocelli::testing {
namespace {

using MorphologyConformance = Conformance;

constexpr int radii = MorphologySettings::max_radius + 1;

Script cleaning(const char* name, const Frame& mask, MorphologySettings morphology) {
  AnalysisSettings settings = bare_settings();
  settings.morphology = morphology;
  return mask_script(
      fmt::format("{}, open {}, close {}", name, morphology.open_radius, morphology.close_radius), mask,
      settings);
}

// Boxes and gaps from just too small to just large enough for these radii, so that neither everything nor
// nothing is left.
Frame boxes(Size size, MorphologySettings morphology, unsigned seed) {
  const Frame fine = speckles(size, seed, 0.35, morphology.open_radius + 1);
  const Frame coarse =
      speckles(size, seed + 1, 0.3, std::max(2 * morphology.open_radius + 1, morphology.close_radius + 1));
  return drawn(size, [&](int x, int y) { return fine->view().luma(y)[x] | coarse->view().luma(y)[x]; });
}

TEST_F(MorphologyConformance, EveryPairOfRadii) {
  std::vector<Script> scripts;
  for (int i = 0; i < radii * radii; ++i) {
    const MorphologySettings morphology{i / radii, i % radii};
    const Size size{190 + i, 100 + i % 37};
    scripts.push_back(cleaning("boxes", boxes(size, morphology, i), morphology));
    const double specks = 1.0 / (2 + 3 * std::max(i / radii, i % radii) * std::max(i / radii, i % radii));
    scripts.push_back(
        cleaning("specks", speckles(size, i, morphology.open_radius > 0 ? 1 - specks : specks), morphology));
  }
  expect_conforming(scripts);
}

TEST_F(MorphologyConformance, AwkwardSizes) {
  std::vector<Script> scripts;
  int i = 0;
  for (const Size size : awkward_sizes()) {
    const MorphologySettings morphology{i / radii % radii, i % radii};
    scripts.push_back(cleaning("boxes", boxes(size, morphology, ++i), morphology));
    scripts.push_back(cleaning("boxes", boxes(size, {}, i), {}));
    scripts.push_back(cleaning("white", flat(size, 255), morphology));
  }
  expect_conforming(scripts);
}

TEST_F(MorphologyConformance, LargeFrames) {
  expect_conforming({cleaning("boxes", boxes({1920, 1080}, {7, 7}, 1), {7, 7}),
                     cleaning("boxes", boxes({3840, 2160}, {}, 2), {})});
}

}  // namespace
}  // namespace ocelli::testing

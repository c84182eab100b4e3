#include "tests/conformance/harness/conformance.h"
#include "tests/conformance/harness/mask_script.h"

namespace ocelli::testing {
namespace {

using AreasConformance = Conformance;

const Polygon wedge{{0.1, 0}, {0.9, 0.4}, {0.2, 1}};
const Polygon corner{{0.6, 0.6}, {1, 0.6}, {1, 1}, {0.6, 1}};

TEST_F(AreasConformance, AwkwardSizes) {
  AnalysisSettings settings = bare_settings();
  settings.ignore = {wedge};
  settings.privacy = {corner};
  std::vector<Script> scripts;
  for (const Size size : awkward_sizes()) {
    scripts.push_back(mask_script("with areas", flat(size, 255), settings));
    scripts.push_back(mask_script("without", speckles(size, 1, 0.5), bare_settings()));
  }
  expect_conforming(scripts);
}

TEST_F(AreasConformance, ChangeBetweenFramesInFlight) {
  std::vector<Frame> frames;
  for (unsigned seed = 0; seed < 12; ++seed) frames.push_back(speckles({262, 134}, seed, 0.5, 6));
  Script changing = script("changing", frames, bare_settings(), {});
  for (std::size_t i = 0; i < changing.takes.size(); ++i) {
    AnalysisSettings& settings = changing.takes[i].settings;
    settings.max_side = 131;
    if (i % 3 != 0) settings.ignore = {wedge};
    if (i % 4 == 1) settings.privacy = {corner};
  }
  expect_conforming({changing});
}

}  // namespace
}  // namespace ocelli::testing

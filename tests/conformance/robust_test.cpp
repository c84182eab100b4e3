#include <algorithm>
#include <array>

#include "tests/conformance/harness/conformance.h"
#include "tests/conformance/harness/footage.h"
#include "tests/conformance/harness/patterns.h"

namespace ocelli::testing {
namespace {

using RobustConformance = Conformance;

AnalysisSettings with(const RobustSettings& robust) {
  AnalysisSettings settings = bare_settings();
  settings.background = {.model = BackgroundModel::robust, .robust = robust};
  return settings;
}

const std::array<RobustSettings, 3> varied{{{}, {1, Seconds(1), false}, {0, Seconds(3600), true}}};

// How one frame shows a still scene.
struct Moment {
  int shift_x = 0;
  int shift_y = 0;
  int gain_percent = 100;
  bool colour = true;
  int box_tenths = -1;  // where a box stands, across the picture; negative for none
};

// A box that is there at first and leaves; shaking, to the limit and past it; a box that comes and stops; a
// light; infrared.
const std::vector<Moment> scenario{{.box_tenths = 1},
                                   {},
                                   {},
                                   {},
                                   {},
                                   {1, 0},
                                   {-3, 2, 100, true, 0},
                                   {7, -8, 100, true, 7},
                                   {-8, 7, 100, true, 2},
                                   {12, 0},
                                   {.box_tenths = 4},
                                   {.box_tenths = 7},
                                   {.box_tenths = 7},
                                   {.box_tenths = 7},
                                   {0, 1, 100, true, 7},
                                   {0, 0, 85, true, 7},
                                   {0, 0, 40, true, 6},
                                   {0, 0, 170},
                                   {0, 0, 170, false},
                                   {0, 0, 170, false, 3},
                                   {}};

Frame shown(const Frame& scene, FrameLayout layout, const Moment& moment, unsigned seed) {
  constexpr int margin = 16;
  auto frame = std::make_shared<Image>(*noise(layout, seed, 0, 4));
  const MutableFrameView view = frame->view();
  const Size size = layout.size;
  const auto in_box = [&](int x, int y) {
    const int from_left = x - size.width * moment.box_tenths / 10;
    return moment.box_tenths >= 0 && from_left >= 0 && from_left <= size.width * 3 / 10 &&
           y >= size.height / 2;
  };
  const auto scene_at = [&](int x, int y) {
    return scene->view().luma(y + margin + moment.shift_y)[x + margin + moment.shift_x];
  };
  for (int y = 0; y < size.height; ++y) {
    for (int x = 0; x < size.width; ++x) {
      const int luma = in_box(x, y) ? 230 - x % 5 * 9 : scene_at(x, y);
      view.luma(y)[x] = std::min(luma * moment.gain_percent / 100 + view.luma(y)[x], 255);
    }
  }
  for (int y = 0; y < layout.chroma_size().height; ++y) {
    for (int x = 0; x < 2 * layout.chroma_size().width; ++x) {
      const int chroma = in_box(x, 2 * y) ? 40 : 70 + x % 2 * 60 + scene_at(x & ~1, 2 * y) / 4;
      view.chroma(y)[x] = moment.colour ? chroma + view.chroma(y)[x] : 128;
    }
  }
  return frame;
}

Script told(FrameLayout layout, const AnalysisSettings& settings, MediaTime interval, std::size_t moments) {
  const Frame scene = clouds({layout.size.width + 33, layout.size.height + 33}, layout.size.width);
  std::vector<Frame> frames;
  for (std::size_t i = 0; i < moments; ++i) frames.push_back(shown(scene, layout, scenario.at(i), i));
  Script made = script("scenario", frames, settings, {.analysed = true, .mask = true});
  for (std::size_t i = 0; i < moments; ++i) made.takes[i].time = interval * i;
  return made;
}

TEST_F(RobustConformance, AwkwardSizes) {
  std::vector<Script> scripts;
  for (const Size size : awkward_sizes()) {
    const FrameLayout layout{size, scripts.size() % 4 == 3 ? PixelFormat::gray : PixelFormat::nv12};
    scripts.push_back(told(layout, with(varied.at(scripts.size() % varied.size())), MediaTime(500'000), 9));
  }
  expect_conforming(scripts);
}

TEST_F(RobustConformance, GhostsShakeLightAndInfraredAtEveryPace) {
  std::vector<Script> scripts;
  for (const std::int64_t interval_us : {0, 40'000, 400'000, 2'000'000, 1'000'000'000}) {
    for (const RobustSettings& robust : varied) {
      const int i = static_cast<int>(scripts.size());
      const FrameLayout layout{{120 + i, 101 + i}, i % 5 == 4 ? PixelFormat::gray : PixelFormat::nv12};
      scripts.push_back(told(layout, with(robust), MediaTime(interval_us), scenario.size()));
    }
  }
  expect_conforming(scripts);
}

TEST_F(RobustConformance, SeesColourAfterShrinkingAndFiltering) {
  std::vector<Script> scripts;
  for (const int max_side : {0, 131, 60}) {
    for (const FilterKind filter : {FilterKind::none, FilterKind::gaussian}) {
      AnalysisSettings settings = with({});
      settings.max_side = max_side;
      settings.filter.kind = filter;
      Script& one = scripts.emplace_back(told({{261, 203}}, settings, MediaTime(200'000), 13));
      for (Take& take : one.takes) take.pictures.analysed = filter != FilterKind::none;
    }
  }
  expect_conforming(scripts);
}

const ZoneSettings keen_wedge{.id = "keen", .polygon = {{0.1, 0}, {0.9, 0.4}, {0.2, 1}}, .sensitivity = 1};
const ZoneSettings dull_half{.id = "dull", .polygon = {{0.4, 0}, {1, 0}, {1, 1}, {0.4, 1}}, .sensitivity = 0};

TEST_F(RobustConformance, ZonesWithTheirOwnSensitivityAtAwkwardSizes) {
  std::vector<Script> scripts;
  for (const Size size : awkward_sizes()) {
    AnalysisSettings settings = with({});
    if (scripts.size() % 4 != 3) settings.zones = {keen_wedge, dull_half};
    scripts.push_back(told({size}, settings, MediaTime(500'000), 4));
  }
  expect_conforming(scripts);
}

TEST_F(RobustConformance, ZonesChangeTheirSensitivityBetweenFramesInFlight) {
  Script changing = told({{262, 134}}, with({}), MediaTime(200'000), scenario.size());
  for (std::size_t i = 0; i < changing.takes.size(); ++i) {
    AnalysisSettings& settings = changing.takes[i].settings;
    settings.max_side = 131;
    if (i % 5 != 0) settings.zones.push_back(keen_wedge);
    if (i % 5 == 2) settings.zones.back().sensitivity = 0.1;
    if (i % 5 == 4) settings.background.robust.sensitivity = 0.9;
    if (i % 7 > 4) settings.zones.push_back(dull_half);
  }
  expect_conforming({changing});
}

// Unlike the tests above, this one does not take the reference's word for what a zone does.
TEST_F(RobustConformance, AFaintChangeIsFoundOnlyWhereTheSensitivityIsHigh) {
  constexpr Size size{256, 128};
  const auto lit = std::make_shared<Image>(*flat(size, 140));
  for (int y = 48; y < 80; ++y) std::fill_n(lit->view().luma(y), size.width, 151);
  AnalysisSettings raised = with({});
  raised.zones = {{.polygon = dull_half.polygon, .sensitivity = 1}};
  AnalysisSettings lowered = with({.sensitivity = 1});
  lowered.zones = {dull_half};
  std::vector<Script> scripts;
  for (const AnalysisSettings& settings : {raised, lowered}) {
    Script& one = scripts.emplace_back(script("faint", {flat(size, 140), lit}, settings, {.mask = true}));
    one.takes[1].time = MediaTime(1'000'000);  // once the model no longer doubts the light
  }
  play(device(), scripts, [&](std::size_t camera, std::size_t take, const FrameResult& result) {
    EXPECT_EQ(result.pictures->mask.get(60, 64), take == 1 && camera == 1);
    EXPECT_EQ(result.pictures->mask.get(180, 64), take == 1 && camera == 0);
  });
}

TEST_F(RobustConformance, LargeRealFootageWithDefaultSettings) {
  expect_conforming({script("vtest", footage(40, PixelFormat::nv12), {}, {.mask = true})});
}

TEST_F(RobustConformance, LargeFrames) {
  expect_conforming({told({{1920, 1080}}, with({}), MediaTime(400'000), 8)});
}

}  // namespace
}  // namespace ocelli::testing

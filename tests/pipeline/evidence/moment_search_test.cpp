#include "pipeline/evidence/moment_search.h"

#include <gtest/gtest.h>

#include "pipeline/evidence/picture_finder.h"
#include "tests/pipeline/evidence/two_streams.h"

namespace ocelli::testing {
namespace {

using namespace std::chrono_literals;

constexpr int event_frame = 90;
constexpr Size small{320, 240};

class MomentSearchTest : public ::testing::Test {
 protected:
  void receive(MediaTime lag) {
    footage->keep(1min);
    footage->set_main("");
    footage->add(StreamRole::analysed,
                 {.format = std::make_shared<StreamFormat>(StreamFormat{.size = small})});
    for (AccessUnit unit : main_stream()) {
      unit.arrival += start.time_since_epoch() + lag;
      footage->add(StreamRole::main, unit);
    }
  }

  FrameReport seen(cv::Rect part = {0, 0, 640, 360}, int scenery = 1) const {
    const Box box = box_at(event_frame);
    FrameReport report{
        .shape = {small},
        .settings = std::make_shared<AnalysisSettings>(AnalysisSettings{.privacy = footage->privacy()}),
        .arrival = start + event_frame * frame_time};
    report.result.blobs = {{{(box.x - part.x) * small.width / part.width, box.y * 2 / 3,
                             box.width * small.width / part.width, box.height * 2 / 3}}};
    report.result.pictures =
        std::make_shared<Pictures>(Pictures{.source = view_at(event_frame, small, part, scenery)});
    return report;
  }

  MomentSearch searched(const FrameReport& report) {
    MomentSearch search(footage, report, report.arrival, report.arrival);
    for (steps = 1; !search.step(); ++steps) continue;
    return search;
  }

  std::future<FoundPicture> find(PictureFinder& finder, const FrameReport& report) const {
    std::promise<FrameReport> next;
    next.set_value(report);
    const auto found = std::make_shared<std::promise<FoundPicture>>();
    finder.find(std::make_shared<EventMoment>(
                    EventMoment{.report = report, .next_frame = next.get_future(), .footage = footage}),
                [found](FoundPicture picture) { found->set_value(std::move(picture)); });
    return found->get_future();
  }

  const Instant start = Instant::clock::now() - 20s;
  const std::shared_ptr<Footage> footage = std::make_shared<Footage>();
  int steps = 0;
};

TEST_F(MomentSearchTest, StreamsThatArriveTogetherCostOneStep) {
  receive(0s);
  auto search = searched(seen());
  EXPECT_EQ(frame_in(search.picture().value().image.view()), event_frame);
  EXPECT_EQ(steps, 1);
  EXPECT_EQ(search.problem(), "");
  EXPECT_EQ(footage->alignment().framing, Framing{});
}

TEST_F(MomentSearchTest, FindsALagOnceAndAgainWhenItChanges) {
  for (const MediaTime lag : {80ms, 600ms, 3000ms, -1480ms, 0ms}) {
    SCOPED_TRACE(lag.count());
    const Alignment known = footage->alignment();
    footage->forget(StreamRole::main);
    footage->align([&](Alignment& alignment) { alignment = known; });
    receive(lag);
    EXPECT_EQ(frame_in(searched(seen()).picture().value().image.view()), event_frame);
    EXPECT_NEAR(footage->alignment().lag.count(), Seconds(lag).count(), 0.021);
    searched(seen());
    EXPECT_EQ(steps, 1);
  }
}

TEST_F(MomentSearchTest, ASubstreamThatIsCutFromTheMiddleIsRecognised) {
  receive(0s);
  const Polygon area{{0.5, 0}, {1, 0}, {1, 0.2}, {0.5, 0.2}};
  const auto placed = [&] { return footage->placed({area}, StreamRole::main, whole_view); };
  EXPECT_EQ(placed().size(), 3U);
  auto search = searched(seen({80, 0, 480, 360}));
  EXPECT_EQ(search.problem(), "");
  const Image& picture = search.picture().value().image;
  ASSERT_EQ(picture.layout().size, (Size{480, 360}));
  EXPECT_GT(picture.view().luma(190)[box_at(event_frame).x - 80 + 3], 200);
  EXPECT_EQ(placed().size(), 1U);
  EXPECT_NEAR(Framing{.width = 0.75}.on_main({{0.1, 0.3}}).at(0).x, 0.2, 1e-9);
}

TEST_F(MomentSearchTest, ASearchThatFindsNothingIsNotSoonRepeated) {
  receive(0s);
  FrameReport report = seen();
  report.result.pictures = std::make_shared<Pictures>(Pictures{.source = view_at(240, small)});
  report.result.blobs = {{{290, 106, 15, 40}}};
  auto search = searched(report);
  EXPECT_EQ(search.problem(), "what moved was not found in the main stream");
  EXPECT_FALSE(search.picture());
  EXPECT_EQ(footage->alignment().lag.count(), 0);
  searched(report);
  EXPECT_EQ(steps, 1);
}

TEST_F(MomentSearchTest, PrivacyAreasAreBlankedAndAreNeverPlacedOnAnotherView) {
  footage->set_privacy({{{0, 0}, {0.25, 0}, {0.25, 0.25}, {0, 0.25}}});
  receive(0s);
  PictureFinder finder(1);
  const FoundPicture found = find(finder, seen()).get();
  EXPECT_EQ(found.role, StreamRole::main);
  EXPECT_EQ(found.image.view().luma(89)[159], 16);
  EXPECT_NE(found.image.view().luma(100)[170], 16);
  EXPECT_EQ(find(finder, seen({0, 0, 640, 360}, 99)).get().role, StreamRole::analysed);

  // A picture that is too dark to tell changes nothing.
  FrameReport dark = seen();
  dark.result = {.pictures = std::make_shared<Pictures>(Pictures{.source = Image(FrameLayout{small})})};
  EXPECT_EQ(find(finder, dark).get().role, StreamRole::analysed);
}

TEST_F(MomentSearchTest, ShapesThatAreTooAlikeToTellApartAreBlankedInEveryWay) {
  receive(0s);
  footage->add(StreamRole::analysed,
               {.format = std::make_shared<StreamFormat>(StreamFormat{.size = {640, 352}})});
  footage->align([](Alignment& alignment) { alignment.framing.emplace(); });
  EXPECT_EQ(footage->framings(whole_view).size(), 3U);
}

TEST_F(MomentSearchTest, WithoutAFreeDecoderOrAMainStreamThePictureIsTheAnalysedOneAndSaysWhy) {
  receive(0s);
  PictureFinder none(0);
  const FoundPicture busy = find(none, seen()).get();
  EXPECT_EQ(busy.image.layout().size, small);
  EXPECT_EQ(busy.remark, "every decoder of main streams was busy");

  footage->forget(StreamRole::main);
  footage->set_main("the main stream was offline");
  PictureFinder finder(1);
  const FoundPicture lost = find(finder, seen()).get();
  EXPECT_EQ(lost.role, StreamRole::analysed);
  EXPECT_EQ(lost.remark, "the main stream was offline");
}

}  // namespace
}  // namespace ocelli::testing

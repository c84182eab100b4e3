#include "service/model/object_classes.h"

#include "service/model/convert.h"
#include "service/model/flat_settings.h"
#include "service/model/yaml.h"
#include "tests/service/failure.h"
#include "tests/service/parse_message.h"

namespace ocelli::testing {
namespace {

using ::testing::ElementsAre;

v1::Analysis with_classes() {
  v1::Analysis analysis;
  read_yaml(R"(
zones:
  - {id: a, polygon: &all [{x: 0, y: 0}, {x: 1, y: 0}, {x: 1, y: 1}], classes: [Person, ANIMAL], sensitivity: 0}
  - {id: b, polygon: *all}
lines: [{id: c, start: {x: 0, y: 0}, end: {x: 1, y: 1}, classes: vehicle}])",
            "test", analysis);
  return analysis;
}

TEST(ObjectClasses, ZonesAndLinesKeepTheirsThroughEveryForm) {
  const AnalysisSettings settings = to_settings(with_classes());
  EXPECT_THAT(settings.zones.at(0).classes, ElementsAre(ObjectClass::person, ObjectClass::animal));
  EXPECT_THAT(settings.lines.at(0).classes, ElementsAre(ObjectClass::vehicle));
  EXPECT_EQ(settings.zones.at(0).sensitivity, 0);
  EXPECT_EQ(settings.zones.at(1).sensitivity, std::nullopt);
  EXPECT_EQ(to_settings(to_message(settings)), settings);
  v1::Analysis from_cells;
  merge_settings(flatten(with_classes()), from_cells);
  EXPECT_EQ(to_settings(from_cells), settings);
}

TEST(ObjectClasses, ANumberThatIsNoClassIsRefused) {
  for (const int number : {0, 5}) {
    auto analysis = with_classes();
    analysis.mutable_lines(0)->mutable_classes()->Add(number);
    EXPECT_THAT([&] { to_settings(analysis); },
                fails_with(ErrorCode::invalid_argument, "lines[0].classes has no value numbered"));
  }
}

TEST(ObjectClasses, ThoseThatNothingRecognisesAreWarnedOf) {
  auto analysis = with_classes();
  EXPECT_EQ(unheeded_classes(analysis, true), "");
  EXPECT_EQ(unheeded_classes({}, false), "");
  EXPECT_THAT(unheeded_classes(analysis, false), ::testing::ContainsRegex("no model.*in zone a, line c,"));
  analysis.mutable_detection()->set_enabled(false);
  EXPECT_THAT(unheeded_classes(analysis, true), ::testing::StartsWith("detection.enabled is false"));
}

TEST(ObjectClasses, AnEventHasThoseOfItsTracks) {
  const Track truck{7, {}, {ObjectClass::vehicle, "truck", 0.87F}};
  const v1::Event motion = to_message(Event{.type = EventType::motion_ended, .tracks = {truck, {8}}});
  EXPECT_THAT(classes_of(motion), ElementsAre(ObjectClass::vehicle, ObjectClass::unknown));
  EXPECT_EQ(motion.motion().tracks(0).ShortDebugString(),
            R"(id: 7 box { } class: VEHICLE label: "truck" confidence: 0.87)");
  for (const EventType type : {EventType::zone_left, EventType::line_crossed}) {
    EXPECT_THAT(classes_of(to_message(Event{.type = type, .track = truck})),
                ElementsAre(ObjectClass::vehicle));
  }
  EXPECT_THAT(classes_of(Text{"visit {track {id: 1}}"}), ElementsAre());
}

}  // namespace
}  // namespace ocelli::testing

#include "service/model/arming.h"

#include <google/protobuf/descriptor.pb.h>

#include "service/model/camera_fields.h"
#include "service/model/convert.h"
#include "service/model/local_zone.h"
#include "tests/service/failure.h"
#include "tests/service/parse_message.h"

namespace ocelli::testing {
namespace {

using ::testing::ElementsAre;

const UtcTime now(std::chrono::seconds(1000));

std::string line_with(const std::string& fields) {
  return "lines { id: 'gate' start { x: 0 y: 0 } end { x: 1 y: 1 } " + fields + " }";
}

TEST(ArmingOrder, TakesCamerasInOneWayAndATimeToCome) {
  const auto order = order_of(Text{"cameras: ['b', 'cameras/a', 'b'] arming { mode: SCHEDULED }"}, now);
  EXPECT_THAT(order.ids, ElementsAre("a", "b"));
  EXPECT_FALSE(to_command(order.arming));
  for (const auto& each : std::vector<std::pair<std::string, std::string>>{
           {"arming { mode: ARMED }", "exactly one"},
           {"all: true cameras: 'a' arming { mode: ARMED }", "exactly one"},
           {"all: true", "arming.mode"},
           {"all: true arming { mode: 9 }", "arming.mode"},
           {"cameras: 'a/b' arming { mode: ARMED }", "a/b"},
           {"all: true arming { mode: SCHEDULED until { seconds: 2000 } }", "only for"},
           {"all: true arming { mode: ARMED until { seconds: 1000 } }", "passed"},
           {"all: true arming { mode: ARMED until { seconds: 999999999999999 } }", "100 years"}}) {
    EXPECT_THAT([&] { order_of(Text{each.first}, now); },
                fails_with(ErrorCode::invalid_argument, each.second));
  }
  v1::ArmCamerasRequest many = Text{"arming { mode: ARMED }"};
  for (int i = 0; i <= ArmingOrder::max_ids; ++i) many.add_cameras("a");
  EXPECT_THAT([&] { order_of(many, now); }, fails_with(ErrorCode::invalid_argument, "at most 1000"));
}

TEST(ShapeSchedule, HasTheFieldsOfASchedule) {
  const auto layout = [](const google::protobuf::Descriptor& type) {
    google::protobuf::DescriptorProto described;
    type.CopyTo(&described);
    described.clear_name();
    for (auto* holder : {&described, described.mutable_nested_type(0)}) {
      for (auto& field : *holder->mutable_field()) field.clear_type_name();
    }
    return described.DebugString();
  };
  EXPECT_EQ(layout(*v1::ShapeSchedule::descriptor()), layout(*v1::Schedule::descriptor()));
}

TEST(ShapeSchedule, IsCheckedAsACamerasIsAndComesBackAsItWent) {
  const auto read = [](const std::string& fields) { return to_settings(Text{line_with(fields)}); };
  const auto settings = read(
      "cooldown_seconds: 7 schedule { time_zone: 'Asia/Tokyo' periods { days: SUNDAY start: '6:30' end: "
      "'24:00' } periods { start: '22:00' end: '06:00' } }");
  EXPECT_EQ(settings.lines[0].cooldown, Seconds(7));
  EXPECT_EQ(settings.lines[0].schedule.value_or(WeeklySchedule()).periods.size(), 2U);
  EXPECT_EQ(to_settings(to_message(settings)), settings);
  EXPECT_FALSE(read("").lines[0].schedule);
  EXPECT_TRUE(to_message(read("schedule {}")).lines(0).has_schedule());
  EXPECT_THAT([&] { read("schedule { time_zone: 'Mars/Base' }"); },
              fails_with(ErrorCode::invalid_argument, "lines[0].schedule.time_zone"));
  EXPECT_THAT([&] { read("schedule { periods { start: '25:00' end: '01:00' } }"); },
              fails_with(ErrorCode::invalid_argument, "lines[0].schedule.periods[0].start"));
}

TEST(ShapeSchedule, WithoutATimeZoneGivesTheCameraOneAsItsOwnScheduleWould) {
  const std::string periods = "periods { start: '22:00' end: '06:00' }";
  const std::string nightly = " analysis { " + line_with("schedule { " + periods + " }") + " }";
  const auto settled = [](const std::string& before, const std::string& after) {
    v1::Camera camera = Text{after};
    settle_time_zone(Text{before}, camera);
    return camera.schedule().time_zone();
  };
  EXPECT_EQ(settled("", nightly), local_zone_name());
  EXPECT_EQ(settled("schedule { time_zone: 'Asia/Tokyo' }", nightly), "Asia/Tokyo");
  // These have been in UTC, as a Camera resource is.
  EXPECT_EQ(settled(nightly, "priority: 1" + nightly), "");
  EXPECT_EQ(settled(nightly, "schedule { " + periods + " }" + nightly), "UTC");
  EXPECT_EQ(settled("", "analysis { " + line_with("schedule { time_zone: 'UTC' " + periods + " }") + " }"),
            "");
}

}  // namespace
}  // namespace ocelli::testing

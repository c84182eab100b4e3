#include "service/model/convert.h"
#include "tests/service/failure.h"
#include "tests/service/test_node.h"
#include "tests/support/eventually.h"

namespace ocelli::testing {
namespace {

using ::testing::ElementsAre;

const std::string gate =
    "analysis { lines { id: 'gate' start { x: 0 y: 0 } end { x: 1 y: 1 } schedule {} } }";
const std::string paused = "uri: 'walk.mp4' paused: true ";

TEST(ArmCameras, TakesAllOfItsCamerasOrNone) {
  TestNode test;
  test.add("a", paused + "labels { key: 'site' value: 'north' }");
  test.add("b", paused + "labels { key: 'site' value: 'south' }");
  const auto disarm = [&](const std::string& which) {
    return test.api->arm_cameras(Text{which + " arming { mode: DISARMED }"}).cameras();
  };
  EXPECT_THAT([&] { disarm("cameras: ['a', 'c']"); }, fails_with(ErrorCode::not_found, "'c'"));
  EXPECT_THAT([&] { disarm("labels { key: 'site' value: 'east' }"); },
              fails_with(ErrorCode::not_found, "site=east"));
  EXPECT_THAT(disarm("all: true validate_only: true"), ElementsAre("a", "b"));
  test.database.write([](Database& database) {
    database
        .prepare(
            "CREATE TRIGGER full BEFORE INSERT ON cameras WHEN NEW.id = 'b' BEGIN SELECT RAISE(ABORT, "
            "'full'); END")
        .step();
  });
  EXPECT_THROW(disarm("all: true"), Error);
  EXPECT_TRUE(test.get("a").armed());
  EXPECT_FALSE(test.store.load().front().camera.has_arming());
  EXPECT_THAT(disarm("labels { key: 'site' value: 'north' }"), ElementsAre("a"));
  EXPECT_FALSE(test.get("a").armed());
  EXPECT_TRUE(test.get("b").armed());
}

TEST(ArmCameras, IsNoSettingAndOutlastsEveryChange) {
  TestNode test;
  test.add_device();
  const auto entry = [](const std::string& more) {
    const v1::Camera camera = Text{"name: 'cameras/a' uri: 'walk.mp4' " + gate + more};
    return ConfiguredCameras{{ConfiguredCamera{camera}}};
  };
  test.options.cameras = entry("");
  test.restart();
  const auto before = test.get("a");
  test.api->arm_cameras(Text{"cameras: 'a' arming { mode: DISARMED }"});
  EXPECT_EQ(test.get("a").etag(), before.etag());
  const auto disarmed = [&] {
    const auto camera = test.get("a");
    return !camera.armed() && !camera.lines_armed().at("gate") &&
           camera.arming().mode() == v1::Arming::DISARMED;
  };
  EXPECT_TRUE(disarmed());
  test.api->update_camera(Text{"update_mask { paths: '*' } camera { name: 'cameras/a' uri: 'walk.mp4' " +
                               gate + " priority: 2 arming { mode: ARMED } }"});
  EXPECT_TRUE(disarmed());
  EXPECT_NE(test.api->move_camera(Text{"name: 'cameras/a'"}).active_device(), before.active_device());
  EXPECT_TRUE(disarmed());
  test.node->editor().reload(entry(" paused: true"));
  EXPECT_TRUE(test.get("a").paused() && disarmed());
  test.options.cameras = entry(" priority: 5");
  test.restart();
  EXPECT_TRUE(test.get("a").priority() == 5 && disarmed());

  // It cannot even start without its folder.
  test.options.cameras.reset();
  test.options.media_root.clear();
  test.restart();
  EXPECT_TRUE(test.get("a").state() == v1::Camera::OFFLINE && disarmed());
  test.api->arm_cameras(Text{"all: true arming { mode: SCHEDULED }"});
  EXPECT_TRUE(test.get("a").lines_armed().at("gate"));
  EXPECT_FALSE(test.get("a").has_arming());
}

TEST(ArmCameras, RunsOutByItself) {
  TestNode test;
  test.add("a", paused);
  v1::ArmCamerasRequest request = Text{"all: true arming { mode: DISARMED }"};
  const UtcTime until = UtcTime::clock::now() + std::chrono::seconds(2);
  *request.mutable_arming()->mutable_until() = to_message(until);
  test.api->arm_cameras(request);
  EXPECT_TRUE(eventually([&] { return test.get("a").armed(); }));
  EXPECT_GE(UtcTime::clock::now(), until - std::chrono::milliseconds(1));
  EXPECT_FALSE(test.get("a").has_arming());
}

}  // namespace
}  // namespace ocelli::testing

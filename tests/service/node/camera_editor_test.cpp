#include "tests/service/failure.h"
#include "tests/service/test_node.h"
#include "tests/support/eventually.h"

namespace ocelli::testing {
namespace {

ConfiguredCamera listed(const std::string& id, const std::string& fields = {}) {
  const v1::Camera camera = Text{"name: 'cameras/" + id + "' uri: 'walk.mp4' " + fields};
  return {camera};
}

TEST(CameraEditor, TakesOnlyVideoFilesUnderTheMediaRoot) {
  TestNode test;
  const auto outside = test.folder / "media-other";
  create_directory(outside);
  copy_file(test.folder / "media/walk.mp4", outside / "walk.mp4");
  create_directory_symlink(outside, test.folder / "media/link");
  test.folder.write("media/notes.mp4", "not a video");
  for (const std::string& uri : std::vector<std::string>{
           "../media-other/walk.mp4", "link/walk.mp4", "gone/../link/walk.mp4", "../gone.mp4",
           outside / "walk.mp4", "file://" + (outside / "walk.mp4").string()}) {
    EXPECT_THAT([&] { test.add("a", "uri: '" + uri + "'"); }, fails_with(ErrorCode::permission_denied))
        << uri;
  }
  for (const std::string uri : {"gone.mp4", "notes.mp4"}) {
    EXPECT_THAT([&] { test.add("a", "uri: '" + uri + "'"); }, fails_with(ErrorCode::invalid_argument, uri));
  }
  EXPECT_TRUE(test.store.load().empty());
  EXPECT_NO_THROW(test.add("a", "uri: 'file://" + (test.folder / "media/walk.mp4").string() + "'"));
}

TEST(CameraEditor, AMainStreamIsHeldToTheSameRules) {
  TestNode test;
  test.folder.write("media/notes.mp4", "not a video");
  copy_file(test.folder / "media/walk.mp4", test.folder / "media/main.mp4");
  copy_file(test.folder / "media/walk.mp4", test.folder / "outside.mp4");
  const auto add = [&](const std::string& fields) { return test.add("a", "uri: 'walk.mp4' " + fields); };
  EXPECT_THAT([&] { add("main_uri: '../outside.mp4'"); },
              fails_with(ErrorCode::permission_denied, "outside"));
  EXPECT_THAT([&] { add("main_uri: 'notes.mp4'"); }, fails_with(ErrorCode::invalid_argument, "notes.mp4"));
  EXPECT_THAT([&] { add("main_uri: 'main.mp4' main_profile: '1x1'"); },
              fails_with(ErrorCode::invalid_argument, "main_profile"));
  const auto camera =
      add("main_uri: 'main.mp4' learned_main_profile: '64x64@1' main_stream { state: OFFLINE }");
  EXPECT_EQ(camera.learned_main_profile(), "");
  EXPECT_EQ(camera.main_stream().state(), v1::MainStream::IDLE);
  EXPECT_FALSE(test.add("b").has_main_stream());
}

TEST(CameraEditor, TheFileAndTheApiSendNoPasswordToEachOthersMainStream) {
  TestNode test;
  const auto reload = [&](const std::string& fields) {
    test.node->editor().reload({{listed("a", "paused: true " + fields)}});
    return test.store.load().front().camera;
  };
  reload("");
  test.api->update_camera(Text{"camera { name: 'cameras/a' password: 'of the API' }"});
  EXPECT_FALSE(reload("main_uri: 'rtsp://127.0.0.1:1/file'").has_password());

  test.api->update_camera(Text{"camera { name: 'cameras/a' main_uri: 'rtsp://127.0.0.1:2/api' }"});
  const auto camera = reload("main_uri: 'rtsp://127.0.0.1:1/file' password: 'of the file'");
  EXPECT_EQ(camera.password(), "of the file");
  EXPECT_EQ(camera.main_uri(), "rtsp://127.0.0.1:1/file");
}

TEST(CameraEditor, AWrongSettingIsReportedBeforeATakenIdAndThatBeforeABadFile) {
  TestNode test;
  test.add("a");
  EXPECT_THAT([&] { test.add("a", "uri: 'walk.mp4' analysis { fps: -1 }"); },
              fails_with(ErrorCode::invalid_argument, "analysis.fps"));
  EXPECT_THAT([&] { test.add("a", "uri: 'gone.mp4'"); }, fails_with(ErrorCode::already_exists));
}

TEST(CameraEditor, ACameraThatCanNoLongerStartIsKeptOfflineWithTheReason) {
  TestNode test;
  const auto etag = test.add("a").etag();
  test.options.media_root.clear();
  test.restart();
  const auto camera = test.get("a");
  EXPECT_EQ(camera.etag(), etag);
  EXPECT_EQ(camera.state(), v1::Camera::OFFLINE);
  EXPECT_THAT(camera.state_reason(), ::testing::HasSubstr("--media-root"));
  EXPECT_THAT([&] { test.api->get_snapshot(Text{"name: 'cameras/a'"}); },
              fails_with(ErrorCode::failed_precondition));
  test.api->delete_camera(Text{"name: 'cameras/a'"});
  EXPECT_TRUE(test.store.load().empty());
}

TEST(CameraEditor, ACameraPinnedToADeviceThatHasGoneIsKeptUntilItIsFreed) {
  TestNode test;
  EXPECT_THAT([&] { test.add("a", "uri: 'walk.mp4' device: 'cpu-2'"); },
              fails_with(ErrorCode::invalid_argument, "no device 'cpu-2'"));
  test.add_device();
  test.restart();
  EXPECT_EQ(test.add("a", "uri: 'walk.mp4' device: 'devices/CPU-2'").active_device(), "cpu-2");

  test.stop();
  test.devices.pop_back();
  test.restart();
  EXPECT_THAT(test.get("a").state_reason(), ::testing::HasSubstr("no device"));
  const auto freed =
      test.api->update_camera(Text{"camera { name: 'cameras/a' } update_mask { paths: 'device' }"});
  EXPECT_EQ(freed.active_device(), "cpu");
}

TEST(CameraEditor, DeclaringLessDoesNotShrinkTheShareOfARunningCamera) {
  TestNode test;
  test.add("a");
  ASSERT_TRUE(eventually([&] { return !test.get("a").learned_profile().empty(); }));
  const auto camera = test.api->update_camera(Text{"camera { name: 'cameras/a' profile: '16x16@1' }"});
  EXPECT_THAT(camera.learned_profile(), ::testing::StartsWith("208x112@"));
}

TEST(CameraEditor, TheFileWinsOnlyWhereItHasChanged) {
  TestNode test;
  test.add("by-api");
  test.options.cameras = {listed("tuned"), listed("edited"), listed("dropped")};
  test.restart();
  for (const std::string id : {"tuned", "edited"}) {
    test.api->update_camera(Text{"camera { name: 'cameras/" + id + "' analysis { fps: 2 } }"});
  }

  test.options.cameras = {listed("tuned"), listed("edited", "analysis { fps: 3 }"),
                          listed("bad", "decoder: 9")};
  EXPECT_THAT([&] { test.restart(); }, fails_with(ErrorCode::invalid_argument, "cameras[2]"));
  EXPECT_EQ(test.store.load().size(), 4U);

  test.options.cameras->pop_back();
  test.restart();
  EXPECT_EQ(test.get("tuned").analysis().fps(), 2);
  EXPECT_EQ(test.get("edited").analysis().fps(), 3);
  EXPECT_THAT([&] { test.get("dropped"); }, fails_with(ErrorCode::not_found));

  test.options.cameras.reset();
  test.restart();
  EXPECT_EQ(test.api->list_cameras({}).total_size(), 3);
}

TEST(CameraEditor, WhatTheFirstFormatStoredKeepsItsShapesAndItsScheduleInUtc) {
  TestNode test;
  const std::string night = "schedule { periods { start: '18:00' end: '08:00' } }";
  ConfiguredCamera entry = listed("a", night);
  entry.cleared = {"analysis.privacy"};
  const auto drawn = listed(
      "a",
      night + "analysis { privacy { polygon { x: 0 y: 0 } polygon { x: 1 y: 0 } polygon { x: 1 y: 1 } } }");
  test.store.save({{"a", StoredCamera{drawn.camera, entry.camera.SerializeAsString()}}});

  entry.camera.set_priority(1);
  test.options.cameras = {entry};
  test.restart();
  EXPECT_EQ(test.get("a").priority(), 1);
  EXPECT_EQ(test.get("a").analysis().privacy_size(), 1);
  EXPECT_EQ(test.get("a").schedule().time_zone(), "");
  test.options.cameras->front().camera.mutable_schedule()->mutable_periods(0)->set_end("09:00");
  test.restart();
  EXPECT_EQ(test.get("a").schedule().time_zone(), "UTC");
}

// A listed camera, with a privacy area drawn through the API, leaves the list while the disk refuses that.
void remove_unsaved(TestNode& test) {
  test.node->editor().reload({{listed("a")}});
  test.api->update_camera(
      Text{"camera { name: 'cameras/a' analysis { privacy { "
           "polygon { x: 0 y: 0 } polygon { x: 1 y: 0 } polygon { x: 1 y: 1 } } } }"});
  test.database.write([](Database& database) {
    database.execute("CREATE TRIGGER refuse BEFORE DELETE ON cameras BEGIN SELECT RAISE(FAIL, 'full'); END");
  });
  test.node->editor().reload(std::vector<ConfiguredCamera>());
  EXPECT_THAT([&] { test.get("a"); }, fails_with(ErrorCode::not_found));
  EXPECT_EQ(test.store.load().size(), 1U);
}

TEST(CameraEditor, ACameraReturnsWithItsPrivacyAreasThoughTheDiskRefusedItsRemoval) {
  TestNode test;
  remove_unsaved(test);
  test.node->editor().reload({{listed("a")}});
  EXPECT_EQ(test.get("a").analysis().privacy_size(), 1);
}

TEST(CameraEditor, ANewCameraDoesNotUncoverTheEvidenceOfOneWhoseRemovalTheDiskRefused) {
  TestNode test;
  remove_unsaved(test);
  test.add("a");
  EXPECT_EQ(test.node->privacy("a").front().analysis.privacy_size(), 1);
}

TEST(CameraEditor, ADrainOutlivesARestartAndLeavesNoCameraUnwatched) {
  TestNode test;
  test.add_device();
  test.restart();
  test.add("free");
  test.add("pinned", "uri: 'walk.mp4' device: 'cpu'");
  test.api->drain_device(Text{"name: 'devices/cpu'"});
  test.restart();
  EXPECT_TRUE(test.api->get_device(Text{"name: 'devices/cpu'"}).draining());
  EXPECT_EQ(test.get("free").active_device(), "cpu-2");
  EXPECT_EQ(test.get("pinned").active_device(), "cpu");
  test.api->undrain_device(Text{"name: 'devices/cpu'"});
  test.restart();
  EXPECT_FALSE(test.api->get_device(Text{"name: 'devices/cpu'"}).draining());
}

}  // namespace
}  // namespace ocelli::testing

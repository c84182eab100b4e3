#include "service/fleet/worker_monitor.h"

#include <gmock/gmock.h>

#include <map>

#include "tests/pipeline/resources/fleet/toy_fleet.h"

namespace ocelli::fleet {
namespace {

using namespace std::chrono_literals;
using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::SizeIs;

// The view shows only what a test puts into it.
struct Monitoring : ::testing::Test {
  void add_worker(const std::string& name, double cores) {
    listed.workers.push_back(
        {std::make_shared<WorkerRecord>(WorkerRecord{.name = name, .machine = testing::toy_machine(cores)})});
  }

  // It takes one core.
  void show(const std::string& id, const CameraStanding& status = {}, std::int64_t generation = 1) {
    CameraResource camera{
        .id = id, .version = std::to_string(++version), .generation = generation, .status = status};
    camera.camera.set_uri("rtsp://127.0.0.1/");
    camera.camera.set_profile("640x360@1");
    shown[id] = std::make_shared<CameraResource>(camera);
  }

  std::vector<StatusUpdate> planned() {
    std::vector<FleetView::Camera> cameras;
    for (const auto& [id, camera] : shown) cameras.push_back(camera);
    return updates_of(*monitor.snapshot(cameras, listed, now));
  }

  // As "camera:worker".
  std::vector<std::string> pass(bool answered = true) {
    std::vector<std::string> written;
    for (const StatusUpdate& update : planned()) {
      monitor.wrote(update, answered ? std::to_string(++version) : "", now);
      written.push_back(update.camera->id + ":" + update.status.worker);
    }
    return written;
  }

  WorkerMonitor monitor{StreamInfo{}};
  WorkerList listed;
  std::map<std::string, FleetView::Camera> shown;
  int version = 0;
  Instant now;
};

TEST_F(Monitoring, CountsWritesThatTheViewHasNotShown) {
  add_worker("w", 1);
  show("b");
  EXPECT_THAT(pass(), ElementsAre("b:w"));
  show("a");
  now += 1h;
  EXPECT_THAT(pass(), ElementsAre("a:"));
  EXPECT_THAT(pass(), IsEmpty());
  shown.erase("b");
  EXPECT_THAT(pass(), ElementsAre("a:w"));
  EXPECT_THAT(pass(), IsEmpty());
}

TEST_F(Monitoring, AWriteWithoutAnAnswerHoldsItsRoomAndIsThenRepeated) {
  add_worker("w", 1);
  show("b");
  pass(false);
  show("a");
  EXPECT_THAT(pass(), ElementsAre("a:"));
  shown.erase("a");
  now += 6s;
  EXPECT_THAT(pass(), ElementsAre("b:w"));
}

TEST_F(Monitoring, UnreachableCamerasHoldAWaveUpOnlyForAWhile) {
  add_worker("w", 1000);
  const int wave = Waves().homeless;
  for (int i = 0; i < wave + 10; ++i) show(std::to_string(1000 + i));
  EXPECT_THAT(pass(), SizeIs(wave));
  EXPECT_THAT(pass(), IsEmpty());
  show("1000", {.worker = "w", .state = v1::Camera::OFFLINE});
  EXPECT_THAT(pass(), SizeIs(1));
  now += 6s;
  EXPECT_THAT(pass(), SizeIs(9));
}

TEST_F(Monitoring, ACameraThatEveryWorkerParksComesToRest) {
  for (const char* name : {"u", "v", "w"}) add_worker(name, 10);
  std::vector<std::string> moves;
  for (const char* worker : {"u", "v", "w"}) {
    show("a", {.worker = worker, .state = v1::Camera::PARKED});
    for (const std::string& move : pass()) moves.push_back(move);
  }
  EXPECT_THAT(moves, ElementsAre("a:v", "a:w"));
  now += 2h;
  EXPECT_THAT(pass(), ElementsAre("a:u"));
}

TEST_F(Monitoring, AWorkerWithoutALeaseKeepsItsCamerasOnlyWhileItIsAwaited) {
  add_worker("w", 10);
  show("a", {.worker = "gone",
             .state = v1::Camera::STREAMING,
             .real_time = true,
             .learned_profile = "64x64@2:h264"});
  listed.awaited = {"gone"};
  EXPECT_THAT(planned(), IsEmpty());
  listed.awaited = {};
  EXPECT_EQ(planned().at(0).status,
            (CameraStanding{"w", v1::Camera::CONNECTING, "assigned to w", std::nullopt, "64x64@2:h264", 1}));
}

TEST_F(Monitoring, WhatWasLearnedPricesAPendingCameraUntilItIsEdited) {
  add_worker("w", 10);
  const CameraStanding learned{.learned_profile = "640x360@50:h264", .observed_generation = 1};
  show("a", learned);
  EXPECT_THAT(pass(), ElementsAre("a:"));
  show("a", learned, 2);
  const CameraStanding status = planned().at(0).status;
  EXPECT_EQ(status.worker, "w");
  EXPECT_EQ(status.learned_profile, "");
}

TEST_F(Monitoring, AMainStreamIsPricedAsLearnedOrDeclaredOrAssumed) {
  CameraResource resource;
  resource.camera.set_uri("rtsp://192.0.2.10/sub");
  resource.camera.set_main_uri("rtsp://192.0.2.10/main");
  const auto main = [&] { return monitor.class_of(resource)->workload.main; };
  EXPECT_FALSE(main());
  resource.camera.mutable_evidence()->set_picture(true);
  EXPECT_EQ(main(), parse_profile("1920x1080@25:h264"));
  resource.camera.set_main_profile("1280x720@10");
  EXPECT_EQ(main(), parse_profile("1280x720@10"));
  resource.status.learned_main_profile = "3840x2160@20:h265:8M";
  EXPECT_EQ(main(), parse_profile("3840x2160@20:h265:8M"));
  EXPECT_FALSE(monitor.class_of(resource)->workload.main_local);
  resource.camera.set_main_uri("rtsp://[::1]:8554/main");
  EXPECT_TRUE(monitor.class_of(resource)->workload.main_local);
}

TEST_F(Monitoring, OrdersWorkersAsTheirPods) {
  for (const char* name : {"w-10", "w-2", "w-9"}) add_worker(name, 1);
  EXPECT_EQ(monitor.snapshot({}, listed, now)->worker_index("w-10"), 2);
}

}  // namespace
}  // namespace ocelli::fleet
